import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { runProgram } from "@lazy/git/shell-pool";

/** A path with null is deleted. */
export type Files = Record<string, string | Uint8Array | null>;

/** Selects the `command` harness, so that a project needs no model key. No crash is resumed, and no final reviewed. */
export function commandAgent(...command: string[]): string {
  return `[daemon]\nauto_resume = false\n\n[review]\nmode = "off"\n\n[agent]\nagent_id = "script"\n\n[agents.script]\nharness = "command"\ncommand = ${JSON.stringify(command)}\n`;
}

/** Git as a person would run it, but with none of this machine's configuration. */
export async function git(cwd: string, ...args: string[]): Promise<string> {
  const identity = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.test"];
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    // Each commit would start one more process, only to find nothing to do.
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "maintenance.auto",
    GIT_CONFIG_VALUE_0: "false",
  };
  const { code, stdout, stderr } = await runProgram(["git", "-C", cwd, ...identity, ...args], { env });
  if (code !== 0)
    throw Object.assign(new Error(`git ${args.join(" ")} failed:\n${stderr}`), { code, stderr });
  return String(stdout).replace(/\n$/, "");
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    await mkdir(dirname(file), { recursive: true });
    await (content === null ? rm(file) : writeFile(file, content));
  }
}

export async function commitFiles(folder: string, files: Files, message = "Change files"): Promise<string> {
  await writeFiles(folder, files);
  await git(folder, "add", "--force", "--", ...Object.keys(files));
  await git(folder, "commit", "--quiet", "--message", message);
  return git(folder, "rev-parse", "HEAD");
}

/** A checked-out repository in a new folder under `parent`. With no files it has no commit. */
export async function createRepository(parent: string, files: Files, branch = "main"): Promise<string> {
  const folder = await mkdtemp(join(parent, "repository-"));
  await git(folder, "init", "--quiet", `--initial-branch=${branch}`);
  if (Object.keys(files).length) await commitFiles(folder, files, "First commit");
  return folder;
}
