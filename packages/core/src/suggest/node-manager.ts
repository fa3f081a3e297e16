import { valueAt } from "../settings/tables";
import type { Folder } from "./folder";

export type Manager = {
  name: string;
  /** Installs everything, in a whole checkout. */
  install: string;
  /**
   * The same in two halves: the first runs none of the project's own scripts, and the second finishes the job
   * once the sources are there. Missing if the manager cannot do that.
   */
  halves?: { install: string; setup: string };
  /** Runs the scripts of the dependencies that it is given. Missing if the second half runs them all. */
  rebuild?: string;
  /** Runs `test` in each workspace that has one. */
  testAll: string;
  /** The release that writes this lock file. */
  version?: string;
  lock?: string;
};

const LOCKS = new Map([
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["package-lock.json", "npm"],
  ["npm-shrinkwrap.json", "npm"],
]);

/**
 * npm has no flag that runs only dependencies' scripts, so it gets a shell that skips all others. Git dependencies
 * are built in `_cacache`. `--ignore-scripts` with `npm rebuild` will not do: npm 10 still runs a workspace's
 * `prepare`, and a rebuild fails on an optional dependency that an install would drop.
 */
const SHELL = "~/.dependencies-only";
const WRITE_SHELL = `printf '#!/bin/sh\\ncase $PWD in */node_modules/*|*/_cacache/*) sh "$@"; esac' > ${SHELL} && chmod +x ${SHELL}`;

function npm(lock?: string): Manager {
  const install = lock ? "npm ci" : "npm install --no-package-lock";
  // Unlike `npm ci`, this keeps node_modules. It runs the project's scripts and links its programs.
  const setup = `npm install ${lock ? "--no-save" : "--no-package-lock"} --no-audit`;
  const halves = { install: `${WRITE_SHELL} && ${install} --script-shell ${SHELL}`, setup };
  return {
    name: "npm",
    lock,
    install,
    halves,
    rebuild: "npm rebuild",
    testAll: "npm test --workspaces --if-present",
  };
}

function pnpm(folder: Folder, lock: string | undefined, text: string): Manager {
  const format = Number(/^lockfileVersion: '?(\d+)/m.exec(text)?.[1] ?? 9);
  const install = `pnpm install ${lock ? "--frozen-lockfile" : "--no-lockfile"}`;
  const halves = {
    // `fetch` builds the dependencies and runs no script of the project's. The install links them, and checks
    // the lock file against the registry, which is slow.
    install: `pnpm fetch && ${install} --ignore-scripts`,
    // pnpm 12 would otherwise find nothing to do, and skip the project's scripts.
    setup: `${install} --config.optimistic-repeat-install=false`,
  };
  // With another linker, the `fetch` of pnpm 12 builds nothing.
  const isIsolated = ![".npmrc", "pnpm-workspace.yaml"].some((file) =>
    /^node-?linker\W+(hoisted|pnp)/im.test(folder.text(file) ?? ""),
  );
  return {
    name: "pnpm",
    lock,
    install,
    ...(lock && isIsolated && { halves }),
    rebuild: "pnpm rebuild --recursive",
    version: format < 6 ? "7" : format < 9 ? "8" : "10",
    testAll: "pnpm --recursive test",
  };
}

/** Yarn can only skip all scripts or none, so dependencies are built in the second half. */
function yarn(lock: string | undefined, text: string, major?: string): Manager {
  const format = /^__metadata:\n +version: (\d+)/m.exec(text)?.[1];
  if (major ? major === "1" : !format) {
    const install = `yarn install ${lock ? "--frozen-lockfile" : "--no-lockfile"}`;
    // Without `--force`, Yarn 1 builds only the packages that it has just copied.
    const halves = { install: `${install} --ignore-scripts`, setup: `${install} --force` };
    return {
      name: "yarn",
      lock,
      install,
      halves,
      version: "1",
      testAll: "npm test --workspaces --if-present",
    };
  }
  // Yarn 2 and later run nothing without a lock file, so the install has to write one.
  const install = `yarn install ${lock ? "--immutable" : "--no-immutable"}`;
  // `--mode` came with Yarn 3.
  const hasModes = major ? major !== "2" : Number(format) > 4;
  return {
    name: "yarn",
    lock,
    install,
    ...(hasModes && { halves: { install: `${install} --mode=skip-build`, setup: install } }),
    version: Number(format) < 7 ? "3" : "4",
    testAll: "yarn workspaces foreach --all run test",
  };
}

export function managerOf(folder: Folder, manifest: unknown): Manager {
  const [, named, major] = /^(npm|pnpm|yarn)@(\d+)/.exec(String(valueAt(manifest, ["packageManager"]))) ?? [];
  const [lock, locked] =
    [...LOCKS].find(([file, name]) => folder.has(file) && name === (named ?? name)) ?? [];
  const text = folder.text(lock ?? "") ?? "";
  const name = named ?? locked ?? (folder.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  return name === "npm" ? npm(lock) : name === "pnpm" ? pnpm(folder, lock, text) : yarn(lock, text, major);
}
