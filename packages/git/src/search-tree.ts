import { git, gitFailure, tryGit } from "./run-git";

const pathsIn = (listing: string) => listing.split("\0").filter(Boolean);

/** The path of every file in a commit. */
export async function listFiles(repo: string, commit: string): Promise<string[]> {
  return pathsIn(await git(repo, ["ls-tree", "-r", "-z", "--name-only", commit]));
}

/** The files of a commit that match a glob, and have a line that matches a POSIX extended pattern. */
export async function grepFiles(
  repo: string,
  commit: string,
  { files, pattern }: { files: string; pattern: string },
): Promise<string[]> {
  const args = ["grep", "-l", "-z", "-E", "-e", pattern, commit, "--", files];
  const result = await tryGit(repo, args);
  if (result.code !== 0 && result.code !== 1) throw gitFailure(args, result);
  return pathsIn(result.stdout.toString()).map((path) => path.slice(commit.length + 1));
}
