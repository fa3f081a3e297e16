import { asLines } from "@lazy/core/text/as-lines";
import type { Identity } from "./commits";
import { git, gitFailure, tryGit } from "./run-git";

const HISTORY_BYTES = 32 * 1024 ** 2;

/** All that it takes to make a commit again. */
export type WholeCommit = {
  sha: string;
  tree: string;
  parents: string[];
  author: Identity;
  /** In git's raw form: seconds, and the offset of the time zone. */
  authorDate: string;
  committedSeconds: number;
  /** As git parses them, each on one line. */
  trailers: string[];
  message: string;
};

const FIELDS = ["%H", "%T", "%P", "%an", "%ae", "%ad", "%ct", "%(trailers:only,unfold)", "%B"];

/** The commits that `tip` has and `known` lack, oldest first. If their text is too much, only the newest. */
export async function readHistory(
  repo: string,
  tip: string,
  known: string[],
): Promise<{ commits: WholeCommit[]; truncated: boolean }> {
  const format = `--format=${FIELDS.join("%x00")}`;
  const args = ["log", "-z", "--topo-order", "--date=raw", format, "--ignore-missing", "--stdin"];
  const input = asLines([tip, ...known.map((commit) => `^${commit}`)]);
  const result = await tryGit(repo, args, { input, maxBytes: HISTORY_BYTES, cacheBy: [tip, ...known] });
  if (result.code !== 0 && !result.truncated) throw gitFailure(args, result);
  const fields = result.stdout.toString().split("\0");
  const commits: WholeCommit[] = [];
  for (let at = 0; at + FIELDS.length < fields.length; at += FIELDS.length) {
    const field = (index: number) => fields[at + index] ?? "";
    commits.push({
      sha: field(0),
      tree: field(1),
      parents: field(2).split(" ").filter(Boolean),
      author: { name: field(3), email: field(4) },
      authorDate: field(5),
      committedSeconds: Number(field(6)),
      trailers: field(7).split("\n").filter(Boolean),
      message: field(8),
    });
  }
  return { commits: commits.reverse(), truncated: result.truncated };
}

/** The trailers that a message ends with, each on one line. */
export async function parseTrailers(repo: string, message: string): Promise<string[]> {
  const args = ["interpret-trailers", "--parse", "--no-divider"];
  return (await git(repo, args, { input: message, cacheBy: [] })).split("\n").filter(Boolean);
}

/** The subjects of a branch's latest commits, without merges, newest first. */
export async function recentSubjects(repo: string, ref: string, count: number): Promise<string[]> {
  const args = ["log", "--no-merges", `--max-count=${count}`, "--format=%s", "--ignore-missing", ref, "--"];
  const result = await tryGit(repo, args, { maxBytes: 1024 ** 2 });
  if (result.code !== 0 && !result.truncated) throw gitFailure(args, result);
  return result.stdout.toString().split("\n").slice(0, -1).filter(Boolean);
}

/** Whether each commit that `tip` has and `known` lacks carries a signature. Nobody's is verified. */
export async function areSigned(repo: string, tip: string, known: string): Promise<boolean> {
  const raw = await git(repo, ["rev-list", "--header", tip, `^${known}`]);
  // The message's lines are indented here, so only a header can match.
  return raw.split("\0").every((commit) => !commit || commit.includes("\ngpgsig"));
}
