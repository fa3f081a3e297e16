import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isAtLeastVersion, versionIn } from "@lazy/sandbox/versions";
import { ROOT } from "../paths";
import type { Program } from "./catalogue";
import { findProgram, IS_ROOT, TOOLS_DIR } from "./find";

export type Installer = {
  name: string;
  key: keyof Program["packages"];
  program: string;
  canRun(attended: boolean): boolean;
  /** With no packages, they only fetch its lists, if it needs that. */
  commands(packages: string[]): string[][];
  /** The version that it would install, if it can tell. Only a system's own packages lag far behind. */
  candidate?(name: string): string | undefined;
  /** What a person would type. */
  advice(packages: string[]): string;
};

const APT: Installer = {
  name: "apt",
  key: "apt",
  program: "apt-get",
  canRun(attended) {
    if (IS_ROOT) return true;
    const sudo = findProgram("sudo");
    return sudo !== undefined && (attended || spawnSync(sudo, ["-n", "true"]).status === 0);
  },
  commands: (packages) => [
    [...(IS_ROOT ? [] : ["sudo"]), "/bin/sh", join(ROOT, "infra/apt-install.sh"), ...packages],
  ],
  candidate(name) {
    const env = { ...process.env, LC_ALL: "C" };
    const { stdout } = spawnSync("apt-cache", ["policy", name], { encoding: "utf8", env });
    return versionIn(/Candidate:.*/.exec(stdout ?? "")?.[0] ?? "");
  },
  advice: (packages) => `${IS_ROOT ? "" : "sudo "}apt-get install ${packages.join(" ")}`,
};

const HOMEBREW: Installer = {
  name: "Homebrew",
  key: "brew",
  program: "brew",
  canRun: () => !IS_ROOT,
  commands: (packages) => packages.map((name) => ["brew", "install", name]),
  advice: (packages) => `brew install ${packages.join(" ")}`,
};

// Each package gets its own folder, so that installing one never upgrades another, such as the PostgreSQL in
// use.
function condaCommand(wanted: string): string[] {
  const [name = "", ...flags] = wanted.split(" ");
  return [
    ...["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"],
    ...["--prefix", join(TOOLS_DIR, name.replace("=", "-")), ...flags, name],
  ];
}

const MICROMAMBA: Installer = {
  name: "micromamba",
  key: "conda",
  program: "micromamba",
  canRun: () => true,
  commands: (packages) => packages.map(condaCommand),
  advice: (packages) => packages.map((name) => condaCommand(name).join(" ")).join(" && "),
};

export function installersHere(): Installer[] {
  return [APT, HOMEBREW, MICROMAMBA].filter(({ program }) => findProgram(program));
}

export function packagesFor({ key }: Installer, programs: Program[]): string[] {
  return programs.flatMap(({ packages }) => packages[key] ?? []);
}

/** The version that this installer has of the program, if that is too old. */
export function tooOld(installer: Installer, { packages, least }: Program): string | undefined {
  const name = packages[installer.key];
  const version = least && name && installer.candidate?.(name);
  return least && version && !isAtLeastVersion(version, least.version) ? version : undefined;
}

export function adviceFor(programs: Program[]): string {
  const [here, ...others] = installersHere();
  const first = here ?? (process.platform === "darwin" ? HOMEBREW : APT);
  const old = programs.filter((program) => tooOld(first, program));
  const newer = old.map((program) => {
    const other = others.find(({ key }) => program.packages[key]);
    const source = other ? `Run \`${other.advice(packagesFor(other, [program]))}\`.` : program.least?.advice;
    return `${first.name} has only ${packagesFor(first, [program])} ${tooOld(first, program)}. ${source}`;
  });
  const packages = packagesFor(
    first,
    programs.filter((program) => !old.includes(program)),
  );
  if (packages.length === 0) return newer.join(" ") || "Lazy knows no package of that for this system.";
  const run = `${here ? "Run" : "Use your package manager, as in"} \`${first.advice(packages)}\`, then start again.`;
  return [...newer, run].join(" ");
}
