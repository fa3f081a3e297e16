import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PAIRING_HEADER, pairingRef } from "@lazy/core/runner/lease-refs";
import type { TaskView } from "@lazy/core/tasks/views";
import { Failure } from "../failure";
import type { Target } from "../server/target";
import { bind } from "./binding";
import { askGit, git, gitUrl, signedIn } from "./git";
import { lfsUrl, pushLfsObjects, withLfsFrom } from "./lfs";

// A pairing gets a repository of its own. A linked worktree would put branches and refs in the person's.

/** The task's head as this clone last had it from Lazy, or gave it back. */
const KNOWN = "refs/lazy/known";

const taskOf = (folder: string) => askGit(folder, "config", "--local", "lazy.task");

/** The task whose clone the person is in, if they are in one. */
export function taskHere(): string | null {
  return taskOf(".");
}

/** Refuses a folder that holds anything else. */
export function cloneFolder(task: TaskView): string {
  const top = askGit(".", "rev-parse", "--show-toplevel") ?? resolve(".");
  const folder = taskHere() ? join(dirname(top), task.code) : join(top, ".lazy/worktrees", task.code);
  const isFree = !existsSync(folder) || readdirSync(folder).length === 0;
  if (isFree || (hasClone(folder) && taskOf(folder) === task.id)) return folder;
  throw new Failure({
    code: "taken",
    message: `${folder} holds something other than ${task.code}. Move it away.`,
  });
}

export function hasClone(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

/** Makes the clone, or merges into it whatever the branch has gained. It drops no commit and no file. */
export function catchUp(
  folder: string,
  target: Target,
  task: TaskView,
  person: { name: string; email: string },
): void {
  const { branch, head } = task;
  if (!branch || !head) throw new Error(`${task.code} has no branch.`);
  if (!hasClone(folder)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "../.gitignore"), "*\n");
    git(folder, ["init", "-q"]);
    git(folder, ["config", "lazy.task", task.id]);
    bind(folder, { server: target.server, project: task.project });
    for (const key of ["name", "email"] as const)
      git(folder, ["config", `user.${key}`, askGit(".", "config", `user.${key}`) ?? person[key]]);
  }
  const fetched = [branch, task.target].map((name) => `+refs/heads/${name}:refs/remotes/origin/${name}`);
  const fetch = (refspecs: string[]) =>
    git(folder, ["fetch", "-q", "--no-tags", gitUrl(target, task.project), ...refspecs], signedIn(target));
  try {
    fetch(fetched);
  } catch {
    // The target may be gone, and is only a convenience.
    fetch(fetched.slice(0, 1));
  }
  const known = askGit(folder, "rev-parse", "-q", "--verify", KNOWN);
  const env = withLfsFrom(target, task.project);
  git(folder, ["config", "lfs.url", lfsUrl(target, task.project)]);
  if (!known) git(folder, ["checkout", "-q", "--no-track", "-B", branch, head], env);
  else if (known !== head) merge(folder, task, { known, head }, env);
  git(folder, ["update-ref", KNOWN, head]);
}

function assertOnBranch(folder: string, { branch }: TaskView): void {
  if (askGit(folder, "symbolic-ref", "-q", "HEAD") === `refs/heads/${branch}`) return;
  const message = `${folder} is not on ${branch}. Bring your commits onto that branch, and run this again.`;
  throw new Failure({ code: "wrong_status", message });
}

function merge(
  folder: string,
  task: TaskView,
  { known, head }: { known: string; head: string },
  env: NodeJS.ProcessEnv,
): void {
  assertOnBranch(folder, task);
  const isUntouched = askGit(folder, "rev-parse", "HEAD") === known;
  // With nothing of the person's here, follow the agent even if it has amended.
  const args = isUntouched ? ["reset", "-q", "--keep", head] : ["merge", "--ff", "--no-edit", head];
  try {
    git(folder, args, env);
  } catch {
    throw new Failure({
      code: "conflict",
      message: `${task.code} has moved on, in ways that conflict with your work in ${folder}. Commit that, merge ${head.slice(0, 12)} there, and run this again.`,
    });
  }
}

/** Pushes what is committed, and gives its head. Refuses to leave anything behind. */
export function pushWork(folder: string, target: Target, task: TaskView): string {
  const loose = git(folder, ["status", "--porcelain", "--untracked-files=normal"])
    .split("\n")
    .filter(Boolean);
  const names =
    loose
      .slice(0, 5)
      .map((line) => line.slice(3))
      .join(", ") + (loose.length > 5 ? ", …" : "");
  const message = `${folder} has uncommitted files: ${names}. Commit or remove them, then run \`lazy pair ${task.code} --finish\`.`;
  if (loose.length) throw new Failure({ code: "wrong_status", message });
  assertOnBranch(folder, task);
  const head = git(folder, ["rev-parse", "HEAD"]);
  const args = [
    "push",
    "-q",
    "--no-verify",
    "--no-follow-tags",
    gitUrl(target, task.project),
    `+${head}:${pairingRef(task.id)}`,
  ];
  if (head === task.head) return head;
  const pairing = `${PAIRING_HEADER}: ${task.id}`;
  pushLfsObjects(folder, ["origin", head], withLfsFrom(target, task.project, pairing));
  git(folder, args, signedIn(target, [pairing]));
  return head;
}

export function noteHandedBack(folder: string, head: string): void {
  git(folder, ["update-ref", KNOWN, head]);
}
