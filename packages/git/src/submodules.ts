import { listSubmodules, parseSubmodules, type Submodule } from "@lazy/core/access/submodules";
import { git, tryGit } from "./run-git";

/** Those that the `.gitmodules` of this commit or tree declares. A malformed file declares none. */
export async function submodulesAt(repo: string, tree: string): Promise<Submodule[]> {
  const { code, stdout } = await tryGit(repo, listSubmodules(tree), { about: [tree] });
  return code === 0 ? parseSubmodules(stdout.toString()) : [];
}

/** The commit that the gitlink at `path` pins; null if there is none. */
export async function pinnedCommit(repo: string, tree: string, path: string): Promise<string | null> {
  const options = { about: [tree], env: { GIT_LITERAL_PATHSPECS: "1" } };
  const { stdout } = await tryGit(repo, ["ls-tree", tree, "--", path], options);
  return /^160000 commit (\w+)/.exec(stdout.toString())?.[1] ?? null;
}

/** The gitlinks that `to` adds or moves, and that its `.gitmodules` does not declare. Nobody could check them out. */
export async function undeclaredGitlinks(repo: string, from: string, to: string): Promise<string[]> {
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
  const fields = (await git(repo, args, { about: [from, to] })).split("\0");
  const links = fields.filter((_, at) => at % 2 && fields[at - 1]?.slice(8, 14) === "160000");
  const declared = new Set(links.length ? (await submodulesAt(repo, to)).map(({ path }) => path) : []);
  return links.filter((path) => !declared.has(path));
}
