import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createProject, type TestProject } from "./projects";
import type { Files } from "./repositories";
import { stepsAgent, type TestRunner, type TestTask } from "./test-runner";
import type { TestServer } from "./test-server";

/** The package cache, under any driver. */
export const CACHE = '"$(dirname "$npm_config_cache")"';

/** Large enough to be overlaid. */
export const large = (path: string) => `head -c 5000000 /dev/zero > ${path}`;

/** Installs what `deps.lock` says into the worktree, the home and the cache. `deps/build` differs for each run of it. */
export const INSTALL = `set -e; mkdir -p deps/lib ~/.tool ~/.local/bin ${CACHE}/packages
for to in deps/lib ~/.tool ${CACHE}/packages; do echo "$(cat deps.lock)$SUFFIX" > "$to/version"; ${large('"$to/large"')}; done
printf '#!/bin/sh\\ncat ~/.tool/version' > ~/.local/bin/tool; chmod +x ~/.local/bin/tool
od -An -N8 -tx8 /dev/urandom > deps/build; echo Installed`;

/** Prints the version in each of the three places. */
export const VERSIONS = `echo $(cat deps/lib/version; tool; cat ${CACHE}/packages/version)`;

export const COMMIT = "git add -A; git commit -qm Work";

/** A project with `deps.lock`, whose agent runs `scripts`, and whose `install` is `INSTALL` unless `automation` has one. */
export function installingProject(
  server: TestServer,
  scripts: Record<string, string>,
  automation: Record<string, unknown> = {},
  files: Files = {},
): Promise<TestProject> {
  const lines = Object.entries({ install: INSTALL, ...automation }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}`,
  );
  const agent = stepsAgent(scripts, ["[automation]", ...lines].join("\n"));
  return createProject(server, { ...agent, "deps.lock": "v1\n", ...files });
}

/** The folders of the snapshots that a runner has of this task's project. */
export function snapshotsOf({ dir }: TestRunner, task: TestTask): string[] {
  const parent = join(dir, "snapshots", basename(dirname(dirname(task.worktree(dir)))));
  const names = existsSync(parent) ? readdirSync(parent) : [];
  return names.filter((name) => !name.includes(".")).map((name) => join(parent, name));
}
