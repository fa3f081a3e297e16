import { type Box, type ExecOptions, WORKSPACE } from "../box";
import { gitEnvironment, QUIET_GIT } from "../git/host-git";
import { LFS_CONFIG, LFS_SCOPE } from "../lfs/lfs-config";

export const MIRROR = "/lazy/mirror.git";
export const AGENT_GIT_DIR = `${WORKSPACE}/.git`;
const SNAPSHOT_INDEX = `${AGENT_GIT_DIR}/lazy-index`;
export const AGENT_INDEX = `${AGENT_GIT_DIR}/index`;
const OWN_GIT_DIR = "/lazy/git";
/** There is no such file, which git takes for an empty index. */
export const NO_INDEX = `${OWN_GIT_DIR}/no-index`;

/** Read-only files in the sandbox. The first two make a repository that no agent can configure. */
export const GIT_FILES = {
  [`${OWN_GIT_DIR}/HEAD`]: "ref: refs/heads/none\n",
  [`${OWN_GIT_DIR}/refs/.keep`]: "",
  "/etc/gitconfig": // Mirrors belong to the worker's user, and a submodule's is fetched by its path.
  `[safe]\n\tdirectory = *\n[protocol "file"]\n\tallow = always\n[include]\n\tpath = ${LFS_SCOPE}\n`,
};

const SETTINGS = { ...QUIET_GIT, "core.excludesFile": `${AGENT_GIT_DIR}/info/exclude` };
const SHARED = { ...gitEnvironment(SETTINGS), GIT_WORK_TREE: WORKSPACE };
/** Not for a submodule or a nested repository, where the agent's git has no LFS filter either. */
const WITH_LFS = gitEnvironment({ ...SETTINGS, "include.path": LFS_CONFIG });
const OWN = {
  ...SHARED,
  GIT_DIR: OWN_GIT_DIR,
  GIT_OBJECT_DIRECTORY: `${AGENT_GIT_DIR}/objects`,
  GIT_INDEX_FILE: SNAPSHOT_INDEX,
};

export type Person = { name: string; email: string };
const LAZY: Person = { name: "Lazy", email: "lazy@localhost" };

export function identityEnvironment({ name, email }: Person): Record<string, string> {
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
}

export function asSha(text: string): string {
  if (!/^[0-9a-f]{40}$/.test(text)) throw new Error("git gave no object id in the worktree.");
  return text;
}

export type NewCommit = { tree: string; parents: string[]; message: string; author?: Person; date?: string };

/** Lazy's git inside the sandbox. */
export type WorktreeGit = {
  /** For refs, in the agent's repository. Such commands run no filter or merge driver. */
  refs(args: string[], options?: ExecOptions): Promise<string>;
  /** For files and objects: on the agent's objects, but under none of its configuration. */
  own(args: string[], options?: ExecOptions): Promise<string>;
  isAncestor(older: string, newer: string): Promise<boolean>;
  /** If `ok` is false, the tree holds conflict markers. */
  merge(ours: string, theirs: string): Promise<{ ok: boolean; tree: string }>;
  /** The same input gives the same commit, so unchanged work is not saved twice. */
  commit(commit: NewCommit): Promise<string>;
};

export function worktreeGit(box: Box): WorktreeGit {
  function run(env: Record<string, string>, args: string[], options?: ExecOptions) {
    const isTop = (options?.env?.GIT_WORK_TREE ?? WORKSPACE) === WORKSPACE;
    return box.exec(["git", ...args], {
      ...options,
      env: { ...env, ...(isTop && WITH_LFS), ...options?.env },
    });
  }
  const text = ({ output }: { output: string }) => output.replace(/\n$/, "");
  const own: WorktreeGit["own"] = (args, options) => run(OWN, args, options).then(text);
  return {
    own,
    refs: (args, options) => run({ ...SHARED, GIT_DIR: AGENT_GIT_DIR }, args, options).then(text),
    isAncestor: async (older, newer) =>
      (await run(OWN, ["merge-base", "--is-ancestor", older, newer], { mayDecline: true })).ok,
    async merge(ours, theirs) {
      const args = ["merge-tree", "--write-tree", "--allow-unrelated-histories", ours, theirs];
      const { ok, output } = await run(OWN, args, { mayDecline: true });
      return { ok, tree: asSha(output.slice(0, 40)) };
    },
    async commit({ tree, parents, message, author = LAZY, date = "946684800 +0000" }) {
      const env = { ...identityEnvironment(author), GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
      return asSha(
        await own(["commit-tree", tree, ...parents.flatMap((p) => ["-p", p]), "-m", message], { env }),
      );
    },
  };
}
