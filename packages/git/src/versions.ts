import { spawn } from "node:child_process";
import { asLines } from "@lazy/core/text/as-lines";
import { git, gitEnvironment, gitFailure, tryGit } from "./run-git";

/** A file's new content, with the content that each parent had for it. */
export type Version = { path: string; blob: string; before: string[]; isNewName: boolean };

const RAW = ["diff-tree", "-r", "-z", "--raw", "--find-renames", "--no-ext-diff", "--no-textconv"];
const GITLINK = "160000";

/** With `matching`, only files in which a changed line matches that extended regular expression. */
export async function versionsBetween(
  repo: string,
  { from, to }: { from: string; to: string },
  matching?: string,
): Promise<Version[]> {
  if (from === to) return [];
  const args = [...RAW, ...pickaxe(matching), from, to];
  return parseRaw(await git(repo, args, { cacheBy: [from, to] }));
}

/** A path as a tree has it. A removed one has a mode and an id of zeros. */
export type Entry = { path: string; mode: string; id: string; isNew: boolean };

/** Every path that differs between two trees, removals and submodules included. */
export async function entriesChanged(repo: string, from: string, to: string): Promise<Entry[]> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--no-renames", from, to];
  const output = await git(repo, args, { cacheBy: [from, to] });
  return [...output.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)/g)].map(
    ([, mode = "", id = "", status, path = ""]) => ({ path, mode, id, isNew: status === "A" }),
  );
}

/** The commits that `tip` has and `known` lack, oldest first. */
export async function commitsBeyond(repo: string, tip: string, known: string[]): Promise<string[]> {
  const input = asLines([tip, ...known.map((commit) => `^${commit}`)]);
  const args = ["rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin"];
  return (await git(repo, args, { input, cacheBy: [tip, ...known] })).split("\n").filter(Boolean);
}

/** These commits' messages, in the same order, with each byte as a latin1 character. */
export async function messagesOf(repo: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const args = ["log", "--no-walk=unsorted", "--stdin", "-z", "--format=%B"];
  const result = await tryGit(repo, args, { input: asLines(commits), cacheBy: commits });
  if (result.code !== 0 || result.truncated) throw gitFailure(args, result);
  return result.stdout.toString("latin1").split("\0", commits.length);
}

/** What each of these commits wrote. For a merge, that is the files which differ from every parent. */
export async function versionsIn(
  repo: string,
  commits: string[],
  matching?: string,
): Promise<(Version & { commit: string })[]> {
  if (commits.length === 0) return [];
  const args = [...RAW, ...pickaxe(matching), "-c", "--root", "--stdin"];
  return parseRaw(await git(repo, args, { input: asLines(commits), cacheBy: commits }));
}

const pickaxe = (matching?: string): string[] => (matching ? [`-G${matching}`] : []);

function parseRaw(output: string): (Version & { commit: string })[] {
  const fields = output.split("\0");
  const versions: (Version & { commit: string })[] = [];
  let commit = "";
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    // An entry has a colon for each parent, then all modes, then all objects, then its status.
    const parents = /^:*/.exec(field)?.[0].length ?? 0;
    if (parents === 0) {
      commit = field;
      continue;
    }
    const words = field.slice(parents).split(" ");
    const isRenamed = parents === 1 && Boolean(words.at(-1)?.startsWith("R"));
    at += isRenamed ? 2 : 1;
    const blobs = words
      .slice(0, parents + 1)
      .map((mode, side) => (/^0+$/.test(mode) || mode === GITLINK ? null : words[parents + 1 + side]));
    const blob = blobs.pop();
    const before = blobs.flatMap((id) => id ?? []);
    const isNewName = isRenamed || before.length === 0;
    if (blob) versions.push({ commit, path: fields[at] ?? "", blob, before, isNewName });
  }
  return versions;
}

/** The content of these objects, one after another and in pieces, so that none need fit in memory. */
export async function* streamObjects(
  repo: string,
  ids: string[],
): AsyncGenerator<{ id: string; bytes: Buffer; isLast: boolean }> {
  if (ids.length === 0) return;
  const child = spawn("git", [`--git-dir=${repo}`, "cat-file", "--batch=%(objectsize)"], {
    env: gitEnvironment({}),
    stdio: ["pipe", "pipe", "ignore"],
  });
  // Either failure cuts the output short, which is thrown below.
  child.on("error", () => {});
  child.stdin.on("error", () => {}).end(asLines(ids));
  let [pending, left, done] = [Buffer.alloc(0), 0, 0];
  try {
    for await (const chunk of child.stdout) {
      pending = Buffer.concat([pending, chunk]);
      while (pending.length > 0 && (left > 0 || pending.includes("\n"))) {
        if (left === 0) {
          const start = pending.indexOf("\n") + 1;
          // Git ends each object with a line feed of its own.
          left = Number(pending.toString("latin1", 0, start)) + 1;
          if (Number.isNaN(left)) throw new Error(`git cat-file lacks ${ids[done]}`);
          pending = pending.subarray(start);
        }
        const taken = Math.min(left, pending.length);
        left -= taken;
        yield { id: ids[done] ?? "", bytes: pending.subarray(0, left ? taken : taken - 1), isLast: !left };
        pending = pending.subarray(taken);
        if (!left) done++;
      }
    }
  } finally {
    child.kill();
  }
  if (done < ids.length) throw new Error(`git cat-file ended before ${ids[done]}`);
}
