import { basename } from "node:path/posix";
import {
  collectInstructions,
  ENOUGH_BYTES,
  type Instructions,
  LAZY_MD,
  LIST_CANDIDATES,
} from "@lazy/core/prompts/lazy-md";
import type { Box } from "../box";
import { NO_INDEX, worktreeGit } from "./git";

/** Links are followed first, so that only a regular file of the worktree is ever opened. */
const READ = `file=$(readlink -f -- "$1") || exit 1
case $file in "$(pwd -P)"/.git/*) exit 1 ;; "$(pwd -P)"/*) ;; *) exit 1 ;; esac
[ -f "$file" ] && exec head -c "$2" -- "$file"`;

export async function listInstructionFiles(box: Box): Promise<string[]> {
  const listed = await worktreeGit(box).own(LIST_CANDIDATES, { env: { GIT_INDEX_FILE: NO_INDEX } });
  return listed.split("\0").filter((path) => basename(path) === LAZY_MD && !path.endsWith("/"));
}

/** The start of a file, or null if the worktree has no such file. */
export async function readWorktreeFile(box: Box, path: string, maxBytes: number): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  const stdout = (data: Buffer) => chunks.push(data);
  const { ok } = await box.exec(["sh", "-c", READ, "sh", path, String(maxBytes)], {
    stdout,
    mayDecline: true,
  });
  return ok ? Buffer.concat(chunks) : null;
}

/** The worktree's LAZY.md files. A project with none pays for one command. */
export async function readInstructions(box: Box): Promise<Instructions> {
  return collectInstructions(await listInstructionFiles(box), (path) =>
    readWorktreeFile(box, path, ENOUGH_BYTES),
  );
}
