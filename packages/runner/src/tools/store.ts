import { createHash } from "node:crypto";
import { readFile, rename, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Tool } from "@lazy/core/tools/tool";
import type { Mount } from "@lazy/sandbox/sandbox";
import type { Run } from "../run/run";

// Each tool has a folder of its own, which only its install ever writes. So one task's version file cannot
// change what another task, or a check, runs.

/** Where sandboxes see the project's tools. */
export const TOOLS = "/lazy/tools";

/** `version` is the one that mise chose. `path` and `env` name places as sandboxes see them. */
export type Installed = { version: string; path: string[]; env: Record<string, string> };

export const toolsFolder = (dir: string, projectId: string): string => join(dir, "tools", projectId);

export function projectTools({ context, assignment }: Run): Mount {
  return { source: toolsFolder(context.dir, assignment.project.id), target: TOOLS };
}

/** Installed tools, as a sandbox gets them. */
export type Toolset = { mounts: Mount[]; path: string[]; env: Record<string, string> };

/** A tool comes from some mirror, and is built against a system and runtimes. With others, it is installed anew. */
export function toolFolder(run: Run, { name, version, options }: Tool, runtimes: Toolset): Mount {
  const { driver } = run.context;
  const image = driver.ownImage && (run.assignment.sandbox.image ?? driver.ownImage);
  const hash = createHash("sha256").update(
    JSON.stringify([
      name,
      version,
      options,
      driver.name,
      image,
      runtimes.path,
      run.assignment.sandbox.tool_mirrors,
    ]),
  );
  // Short, because the kernel cuts a script's first line, and conda the paths that it writes into programs.
  const folder = `${basename(name.replace(":", "/")).slice(0, 20)}-${hash.digest("hex").slice(0, 16)}`;
  return { source: join(projectTools(run).source, folder), target: `${TOOLS}/${folder}` };
}

/** Null unless an install finished. The record lies beside the folder, where no sandbox can write. */
export async function readInstalled({ source }: Mount): Promise<Installed | null> {
  try {
    await stat(source);
    return JSON.parse(await readFile(`${source}.json`, "utf8"));
  } catch {
    return null;
  }
}

export async function recordInstalled({ source }: Mount, installed: Installed): Promise<void> {
  await writeFile(`${source}.new`, JSON.stringify(installed));
  await rename(`${source}.new`, `${source}.json`);
}
