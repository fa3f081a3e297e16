import { spawnSync } from "node:child_process";
import { isAtLeastVersion, LEAST_GIT, NEWER_GIT } from "@lazy/sandbox/versions";
import { findPostgres } from "../postgres/find-postgres";
import { findChromium, findProgram } from "./find";

export type Program = {
  name: string;
  isInstalled(): boolean;
  packages: { apt?: string; brew?: string; conda?: string };
  /** Set where a system's own package may be too old: the oldest that will do, and where else to get one. */
  least?: { version: string; advice: string };
  /** Set for an optional program: what does not work without it. */
  without?: string;
};

function hasVersion(name: string, least: string): boolean {
  const program = findProgram(name);
  const said = program && spawnSync(program, ["--version"], { encoding: "utf8" }).stdout;
  return isAtLeastVersion(said ?? "", least);
}

export const GIT: Program = {
  name: `git ${LEAST_GIT} or later`,
  isInstalled: () => hasVersion("git", LEAST_GIT),
  packages: { apt: "git", brew: "git", conda: "git" },
  least: { version: LEAST_GIT, advice: NEWER_GIT },
};

/** The first to list its files as JSON. */
const LEAST_LFS = "3.3";

export const GIT_LFS: Program = {
  name: `git-lfs ${LEAST_LFS} or later`,
  isInstalled: () => hasVersion("git-lfs", LEAST_LFS),
  packages: { apt: "git-lfs", brew: "git-lfs", conda: "git-lfs --no-deps" },
  least: { version: LEAST_LFS, advice: "Get a newer one from https://git-lfs.com." },
  without: "Tasks will run, but see pointers in place of the files that a repository keeps in Git LFS.",
};

/** For the test of the manual's CI job. */
export const CI_JOB_PROGRAMS: Program[] = ["curl", "jq"].map((name) => ({
  name,
  isInstalled: () => Boolean(findProgram(name)),
  packages: { apt: name, brew: name, conda: name },
}));

/** Only the major version that made a data folder can open it. */
export function postgres(major?: number): Program {
  return {
    name: major ? `PostgreSQL ${major} (the version that made the data folder)` : "PostgreSQL",
    isInstalled: () => findPostgres(major) !== undefined,
    packages: major
      ? { apt: `postgresql-${major}`, brew: `postgresql@${major}`, conda: `postgresql=${major}` }
      : { apt: "postgresql", brew: "postgresql@17", conda: "postgresql" },
  };
}

export const BUBBLEWRAP: Program = {
  name: "bubblewrap",
  isInstalled: () => findProgram("bwrap") !== undefined,
  packages:
    process.platform === "linux" ? { apt: "bubblewrap", brew: "bubblewrap", conda: "bubblewrap" } : {},
  without: "Lazy will serve, but it cannot run a task without its sandbox.",
};

export const REDIS: Program = {
  name: "Redis",
  isInstalled: () => findProgram("redis-server", "valkey-server") !== undefined,
  packages: { apt: "redis-server", brew: "redis", conda: "redis-server" },
};

export const CHROMIUM: Program = {
  name: "Chromium (or a browser named in LAZY_CHROMIUM)",
  isInstalled: () => findChromium() !== undefined,
  packages: { apt: "chromium-headless-shell", brew: "google-chrome" },
};

export const SSH: Program = {
  name: "the ssh client",
  isInstalled: () => ["ssh", "ssh-keygen"].every((name) => findProgram(name) !== undefined),
  packages: { apt: "openssh-client", brew: "openssh", conda: "openssh" },
  without: "Tasks will run, but Lazy cannot reach an SSH origin, or sign commits.",
};

/** As in the compose file. Debian's 2.6 loses a request's body when it tries a second server. */
export const CADDY: Program = {
  name: "Caddy 2.11 or later",
  isInstalled() {
    const caddy = findProgram("caddy");
    const said = caddy ? spawnSync(caddy, ["version"], { encoding: "utf8" }).stdout : "";
    return Number(/^v?2\.(\d+)/.exec(said ?? "")?.[1]) >= 11;
  },
  packages: { brew: "caddy", conda: "caddy" },
};

/** Its conda package would bring a git along, which would then come first on the PATH. */
export const GITEA: Program = {
  name: "Gitea",
  isInstalled: () => findProgram("gitea") !== undefined,
  packages: { brew: "gitea", conda: "gitea --no-deps" },
};

export const ACTIONLINT: Program = {
  name: "actionlint",
  isInstalled: () => findProgram("actionlint") !== undefined,
  packages: { brew: "actionlint", conda: "actionlint" },
};

/** Debian 12 has only version 1, which knows another file format. */
export const COMPOSE: Program = {
  name: "Docker Compose 2 or later",
  isInstalled: () => findCompose() !== undefined,
  packages: { brew: "docker-compose", conda: "docker-compose" },
};

/** The Compose command, as a standalone program or as the Docker client's plug-in. */
export function findCompose(): string[] | undefined {
  const commands = [[findProgram("docker-compose") ?? ""], [findProgram("docker") ?? "", "compose"]];
  return commands.find(([program, ...args]) => {
    const asked = program ? spawnSync(program, [...args, "version", "--short"], { encoding: "utf8" }) : null;
    return asked?.status === 0 && !asked.stdout.startsWith("1.");
  });
}
