import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { signingFailed } from "@lazy/core/accept/landing-reasons";
import { oneLine } from "@lazy/core/text/harmless";
import { branchRef } from "./refs";
import { git, gitFailure, gitOrNull, tryGit } from "./run-git";
import { inScratchFolder } from "./transport";

export type Identity = { name: string; email: string };

export type Commit = { sha: string; message: string; author: string; at: string };

export type NewCommit = {
  tree: string;
  parents: string[];
  message: string;
  author: Identity;
  committer: Identity;
  at: Date;
  /** In git's raw form. Left out, it is `at`. */
  authorDate?: string | undefined;
  /** A private SSH key. */
  signingKey?: string | undefined;
};

const MESSAGE_CHARS = 4000;

export function createCommit(repo: string, commit: NewCommit, cacheBy?: string[]): Promise<string> {
  const parents = commit.parents.flatMap((parent) => ["-p", parent]);
  const as = (role: string, { name, email }: Identity) => ({
    // Git refuses a name that is all punctuation.
    [`GIT_${role}_NAME`]: /[^\s.,:;<>"'\\]/.test(name) ? name : email,
    [`GIT_${role}_EMAIL`]: email,
    [`GIT_${role}_DATE`]: `@${Math.floor(commit.at.getTime() / 1000)} +0000`,
  });
  const { authorDate, signingKey, message: input } = commit;
  const args = ["commit-tree", commit.tree, ...parents];
  const env = { ...as("AUTHOR", commit.author), ...as("COMMITTER", commit.committer) };
  if (authorDate) env.GIT_AUTHOR_DATE = `@${authorDate}`;
  if (!signingKey) return git(repo, args, { cacheBy, input, env });
  return inScratchFolder(async (folder) => {
    const file = join(folder, "key");
    await writeFile(file, signingKey, { mode: 0o600 });
    const result = await tryGit(repo, [...args, `-S${file}`], {
      input,
      env,
      config: [["gpg.format", "ssh"]],
    });
    if (result.code !== 0) throw signingFailed(`Git said: "${oneLine(result.stderr)}".`);
    return result.stdout.toString().trim();
  });
}

/** Starts a branch with one commit that holds these files. */
export async function importFiles(
  repo: string,
  start: { branch: string; files: Record<string, string>; message: string; author: Identity },
): Promise<void> {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const files = Object.entries(start.files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`);
  const header = `commit ${branchRef(start.branch)}\ncommitter ${start.author.name} <${start.author.email}> now\n`;
  await git(repo, ["fast-import", "--quiet", "--date-format=now"], {
    input: header + data(start.message) + files.join(""),
  });
}

/** Whether `commit` is `tip` or one of its ancestors. */
export async function contains(repo: string, tip: string, commit: string): Promise<boolean> {
  return (
    tip === commit ||
    (await gitOrNull(repo, ["merge-base", "--is-ancestor", commit, tip], { cacheBy: [commit, tip] })) !== null
  );
}

/** The tips that a branch has had since `known`, oldest first. Only the latest `limit` of them. */
export async function firstParentsSince(
  repo: string,
  tip: string,
  known: string,
  limit: number,
): Promise<string[]> {
  const flags = ["--first-parent", "--reverse", "--ignore-missing", `--max-count=${limit}`];
  const args = ["rev-list", ...flags, tip, `^${known}`, "--"];
  return (await git(repo, args, { cacheBy: [tip, known] })).split("\n").filter(Boolean);
}

export function mergeBase(repo: string, one: string, other: string): Promise<string | null> {
  return gitOrNull(repo, ["merge-base", one, other], { cacheBy: [one, other] });
}

export function treeOf(repo: string, commit: string): Promise<string> {
  return git(repo, ["rev-parse", `${commit}^{tree}`], { cacheBy: [commit] });
}

export async function parentsOf(repo: string, commit: string): Promise<string[]> {
  return (await git(repo, ["rev-parse", `${commit}^@`], { cacheBy: [commit] })).split("\n").filter(Boolean);
}

/** Whether some commit of `head` that `before` lacks has `parent` as a parent. */
export async function hasMerged(
  repo: string,
  { head, before }: { head: string; before: string },
  parent: string,
): Promise<boolean> {
  const lines = await git(repo, ["rev-list", "--parents", head, `^${before}`]);
  return lines.split(/\s/).includes(parent);
}

/** The newest `limit` commits of `head` that no base holds, oldest first. */
export async function listCommits(
  repo: string,
  { base, formerBases, head }: { base: string; formerBases: string[]; head: string },
  limit: number,
): Promise<Commit[]> {
  if (base === head) return [];
  const args = [
    "log",
    "-z",
    `--max-count=${limit}`,
    "--topo-order",
    "--format=%H%n%at%n%an%n%B",
    "--ignore-missing",
    head,
    ...[base, ...formerBases].map((commit) => `^${commit}`),
  ];
  const result = await tryGit(repo, args, { maxBytes: 8 * 1024 ** 2, cacheBy: [head, base] });
  if (result.code !== 0 && !result.truncated) throw gitFailure(args, result);
  return result.stdout
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [sha = "", seconds, author = "", ...message] = entry.slice(0, MESSAGE_CHARS).split("\n");
      // An agent can give a commit any date, even one that `Date` cannot hold.
      const at = new Date(Number(seconds) * 1000).toJSON() ?? new Date(0).toJSON();
      return { sha, at, author, message: message.join("\n").trimEnd() };
    })
    .reverse();
}

/** A file of a commit, or null if it has none there. One over `maxBytes` is cut, and marked `truncated`. */
export async function readFileAt(
  repo: string,
  commit: string,
  path: string,
  maxBytes: number,
): Promise<{ bytes: Buffer; truncated: boolean } | null> {
  const entry = await git(repo, ["ls-tree", commit, "--", path], {
    cacheBy: [commit],
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  const blob = /^\d+ blob (\w+)/.exec(entry)?.[1];
  return blob ? readBlob(repo, blob, maxBytes) : null;
}

export async function readBlob(
  repo: string,
  blob: string,
  maxBytes: number,
): Promise<{ bytes: Buffer; truncated: boolean }> {
  const args = ["cat-file", "blob", blob];
  const result = await tryGit(repo, args, { maxBytes, cacheBy: [blob] });
  if (result.code !== 0 && !result.truncated) throw gitFailure(args, result);
  return { bytes: result.stdout, truncated: result.truncated };
}
