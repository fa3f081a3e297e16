// @module-tag long
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { installFilter } from "../snapshots/install-files";
import { filesToRead, suggest } from "./suggest";

const SOURCES = {
  "package.json": JSON.stringify({
    workspaces: ["packages/*"],
    scripts: { prepare: "sh note.sh root", test: "greet" },
    dependencies: { addon: "file:vendor/addon.tgz" },
    optionalDependencies: { broken: "file:vendor/broken.tgz" },
    allowScripts: { "file:vendor/addon.tgz": true, "file:vendor/broken.tgz": true },
  }),
  ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
  "note.sh": 'echo "$1" >> ~/ran',
  "packages/greet/package.json": JSON.stringify({
    name: "greet",
    version: "1.0.0",
    bin: "greet.sh",
    scripts: { prepare: "sh ../../note.sh workspace" },
  }),
  "packages/greet/greet.sh": "#!/bin/sh\necho hello",
};

test("the real npm builds dependencies in an install with no sources, and runs the project's scripts in setup", () => {
  const home = mkdtempSync(join(tmpdir(), "lazy-suggest-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const [origin, worktree] = [join(home, "origin"), join(home, "worktree")];
  const sh = (cwd: string, command: string) =>
    execFileSync("sh", ["-c", command], {
      cwd,
      env: { PATH: process.env.PATH, HOME: home },
      encoding: "utf8",
      stdio: "pipe",
    });
  const write = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  };
  for (const [path, text] of Object.entries(SOURCES)) write(join(origin, path), text);
  for (const [name, install] of Object.entries({ addon: "echo addon >> ~/ran", broken: "exit 1" })) {
    write(
      join(home, "package/package.json"),
      JSON.stringify({ name, version: "1.0.0", scripts: { install } }),
    );
    sh(home, `mkdir -p origin/vendor && tar czf origin/vendor/${name}.tgz package`);
  }
  sh(origin, "npm install --package-lock-only --ignore-scripts && rm -f ~/ran");

  const paths = [...Object.keys(SOURCES), "package-lock.json", "vendor/addon.tgz", "vendor/broken.tgz"];
  const read = (folder: string, path: string) => readFileSync(join(folder, path), "utf8");
  const texts = new Map(filesToRead(paths).map((path) => [path, read(origin, path)]));
  const { automation } = parse(
    suggest({ paths, texts, marked: { rust: [], unittest: [], pytest: [] } }).toml,
  );
  const copy = (some: string[]) => {
    for (const path of some) write(join(worktree, path), readFileSync(join(origin, path)));
  };
  const changed = (some: string[]) => some.filter((path) => read(origin, path) !== read(worktree, path));

  const seen = paths.filter(installFilter(automation.install_inputs));
  copy(seen);
  expect(existsSync(join(worktree, "note.sh"))).toBe(false);
  sh(worktree, automation.install);
  expect([read(home, "ran"), changed(seen)]).toEqual(["addon\n", []]);

  copy(paths);
  sh(worktree, automation.setup);
  expect([read(home, "ran"), changed(paths)]).toEqual(["addon\nworkspace\nroot\n", []]);
  expect(sh(worktree, automation.accept_check)).toContain("hello");
}, 60_000);
