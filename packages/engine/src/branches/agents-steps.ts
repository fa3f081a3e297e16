import { LazyError } from "@lazy/core/errors";
import { contains, mergeBase, treeOf } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { readHistory, type WholeCommit } from "@lazy/git/history";
import { graftCommit, mergeOver, mergePreferringTheirs } from "@lazy/git/merge";
import { commitsBeyond } from "@lazy/git/versions";
import type { Task } from "../kernel/task";
import { branchOf } from "./branch-of";

// Which of the agent's work a force-pushed branch lacks.

/** The agent's work from `base` to `commit`, whose message and author it gets. `of` are the commits that did it. */
export type Step = { base: string; commit: WholeCommit; of: WholeCommit[] };

/** `targets` are the commits whose history is the target's, and `persons` the commits that people had pushed. */
type Old = { repo: string; targets: string[]; persons: WholeCommit[] };

/** A rebase or an amend keeps these. */
const identityOf = ({ authorDate, message }: WholeCommit): string => `${authorDate} ${message}`;

/**
 * The agent's work that the person may never have had, oldest first: a force-push from a stale clone drops
 * that by accident. What the person did have was theirs to rewrite or drop.
 */
export async function stepsToKeep(repo: string, task: Task, copy: string, tip: string): Promise<Step[]> {
  const { base, formerBases, head, originHead, adoptedTip } = branchOf(task);
  const [pushed, theirs] = [originHead ?? base, adoptedTip ?? base];
  const targets = [tip, base, ...formerBases];
  const known = [theirs, ...targets];
  const history = await readHistory(repo, head, known);
  if (history.truncated)
    throw new LazyError(
      "over_limit",
      `The messages of the commits of ${task.code} are too long to move onto the force-pushed branch. Have the agent shorten them.`,
    );
  const old = { repo, targets, persons: (await readHistory(repo, theirs, targets)).commits };
  const steps = await stepsOf(old, history.commits);
  const werePushed = new Set(await commitsBeyond(repo, pushed, known));
  // A push that only takes the agent's commits off has no other purpose.
  const isReset = (await contains(repo, copy, theirs)) && (await contains(repo, pushed, copy));
  if (isReset) return steps.filter(({ commit }) => !werePushed.has(commit.sha));

  // The agent's amend of a person's commit looks like that commit, which therefore is no sign of it.
  const kept = new Map<string, number>();
  const count = (commit: WholeCommit, by: number) =>
    kept.set(identityOf(commit), (kept.get(identityOf(commit)) ?? 0) + by);
  for (const commit of (await readHistory(repo, copy, targets)).commits) count(commit, 1);
  for (const commit of old.persons) count(commit, -1);
  const isKept = (commit: WholeCommit) => (kept.get(identityOf(commit)) ?? 0) > 0;
  const had = new Set<string>();
  for (const { commit, of } of steps.toReversed()) {
    const { sha } = commit;
    if (had.has(sha) || !werePushed.has(sha)) continue;
    if (of.some(isKept) || (await holdsWork(old, copy, theirs, sha)))
      for (const older of await commitsBeyond(repo, sha, known)) had.add(older);
  }
  return steps.filter(({ commit }) => !had.has(commit.sha));
}

/** Whether `copy` has all that the agent did up to `commit`, as after a squash. */
async function holdsWork(old: Old, copy: string, theirs: string, commit: string): Promise<boolean> {
  const { repo } = old;
  const start = await withTarget(old, (await mergeBase(repo, theirs, commit)) ?? theirs, commit);
  const merge = await mergeOver(repo, start, copy, commit);
  return merge.kind === "clean" && merge.tree === (await treeOf(repo, copy));
}

/** `start`, with as much of the target as `later` has merged, so that they differ by the agent's work alone. */
async function withTarget({ repo, targets }: Old, start: string, later: string): Promise<string> {
  const fork = targets[0] && (await mergeBase(repo, targets[0], later));
  if (!fork || (await contains(repo, start, fork))) return start;
  return graftCommit(repo, await mergePreferringTheirs(repo, start, fork), start);
}

/** Each commit is a step, but for those that `foldedBy` makes one of. */
async function stepsOf(old: Old, commits: WholeCommit[]): Promise<Step[]> {
  const left = new Map(commits.map((commit) => [commit.sha, commit]));
  const steps: Step[] = [];
  for (const commit of commits.toReversed()) {
    const [base, merged] = commit.parents;
    if (!base || !left.has(commit.sha)) continue;
    const step = merged ? await foldedBy(old, commit, left) : { base, commit, of: [commit] };
    if (!step) continue;
    for (const { sha } of step.of) left.delete(sha);
    steps.push(step);
  }
  return steps.reverse();
}

/**
 * An agent's amend, squash or rebase repeats the commits that it rewrote, and is then merged with them. So where
 * both sides of a merge change one file, the agent's side counts only as what the merge adds to the other.
 */
async function foldedBy(old: Old, merge: WholeCommit, left: Map<string, WholeCommit>): Promise<Step | null> {
  const { repo, targets, persons } = old;
  const sideOf = async (tip: string, other: string) => {
    const shas = await commitsBeyond(repo, tip, [other, ...targets]);
    return { tip, shas, isAgents: shas.every((sha) => left.has(sha)) };
  };
  const [first = "", second = ""] = merge.parents;
  const sides = [await sideOf(first, second), await sideOf(second, first)] as const;
  const [own, other] = sides[0].isAgents ? sides : [sides[1], sides[0]];
  const shared = await mergeBase(repo, first, second);
  if (!shared || !own.isAgents || !own.shas.length || !other.shas.length) return null;
  const pathsOf = async (tip: string) =>
    (await changedFiles(repo, shared, tip)).flatMap(({ path, old_path }) => [path, old_path ?? path]);
  const changed = new Set(await pathsOf(other.tip));
  if (!(await pathsOf(own.tip)).some((path) => changed.has(path))) return null;

  const of = own.shas.flatMap((sha) => left.get(sha) ?? []);
  // The person may have rewritten a message or an address away, so the step repeats neither.
  const plain = of.filter(({ parents }) => parents.length === 1);
  const [messages, emails] = [
    new Set(persons.map(({ message }) => message)),
    new Set(persons.map(({ author }) => author.email)),
  ];
  const words = plain.flatMap(({ message }) => (messages.has(message) ? [] : message));
  const last = plain.findLast(({ author }) => !emails.has(author.email));
  const commit = {
    ...(last ?? { ...merge, author: { name: "", email: "" } }),
    sha: merge.sha,
    message: words.join("\n") || "Keep what the agent added to an earlier commit\n",
  };
  return { base: await withTarget(old, other.tip, merge.sha), commit, of };
}
