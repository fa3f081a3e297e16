import type { ChangedFile, Patch } from "@lazy/core/tasks/views";
import { asLines } from "@lazy/core/text/as-lines";
import { git, gitFailure, tryGit } from "./run-git";

const DIFF = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
const CHANGES: Record<string, ChangedFile["change"]> = { A: "added", D: "deleted", R: "renamed" };

/** `oldBlob` is the id of the file's content before, or null if it is new. */
export type DiffEntry = ChangedFile & { oldBlob: string | null };

export async function changedFiles(repo: string, base: string, head: string): Promise<ChangedFile[]> {
  return (await diffEntries(repo, base, head)).map(({ oldBlob: _, ...file }) => file);
}

export async function diffEntries(repo: string, base: string, head: string): Promise<DiffEntry[]> {
  if (base === head) return [];
  // First a raw entry for each file, then its line counts in the same order. A rename has two paths in both.
  const fields = (
    await git(repo, [...DIFF, "-z", "--raw", "--numstat", base, head], { cacheBy: [base, head] })
  ).split("\0");
  let at = 0;
  const next = (): string => fields[at++] ?? "";
  const mode = (digits = ""): string | null => (digits === "000000" ? null : digits);

  const files: Omit<DiffEntry, "binary" | "additions" | "deletions">[] = [];
  while (fields[at]?.startsWith(":")) {
    const [oldMode, newMode, oldBlob = "", blob = "", status = ""] = next().slice(1).split(" ");
    const change = CHANGES[status.charAt(0)] ?? "modified";
    const old_path = change === "renamed" ? next() : null;
    files.push({
      path: next(),
      old_path,
      change,
      old_mode: mode(oldMode),
      mode: mode(newMode),
      blob: change === "deleted" ? null : blob,
      oldBlob: change === "added" ? null : oldBlob,
    });
  }
  return files.map((file) => {
    const [added, deleted] = next().split("\t");
    if (file.change === "renamed") at += 2;
    return { ...file, binary: added === "-", additions: Number(added) || 0, deletions: Number(deleted) || 0 };
  });
}

/** The patch of the named paths, or of all with none named. A truncated patch ends with a whole line. */
export async function readPatch(
  repo: string,
  range: { base: string; head: string; paths: string[]; context?: number },
  maxBytes: number,
): Promise<Patch> {
  const args = [
    ...DIFF,
    "--patch",
    `--unified=${range.context ?? 3}`,
    range.base,
    range.head,
    "--",
    ...range.paths,
  ];
  const result = await tryGit(repo, args, {
    maxBytes,
    env: { GIT_LITERAL_PATHSPECS: "1" },
    cacheBy: [range.base, range.head],
  });
  if (result.code !== 0 && !result.truncated) throw gitFailure(args, result);
  const end = result.truncated ? result.stdout.lastIndexOf("\n") + 1 : undefined;
  return { patch: result.stdout.subarray(0, end).toString(), truncated: result.truncated };
}

/** For each commit, the lines that it changes in each file, against its first parent. One command for all. */
export async function linesChangedBy(
  repo: string,
  commits: string[],
): Promise<Map<string, Map<string, number>>> {
  const args = [...DIFF, "--stdin", "--diff-merges=first-parent", "-z", "--numstat"];
  const fields = (await git(repo, args, { input: asLines(commits), cacheBy: commits })).split("\0");
  const changed = new Map<string, Map<string, number>>();
  let lines = new Map<string, number>();
  for (let at = 0; at < fields.length; at++) {
    const [, added, deleted, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[at] ?? "") ?? [];
    if (path === undefined) {
      lines = new Map();
      changed.set(fields[at] ?? "", lines);
      continue;
    }
    // A rename has its two paths in the next fields.
    if (!path) at += 2;
    lines.set(path || (fields[at] ?? ""), Number(added) + Number(deleted) || 0);
  }
  return changed;
}
