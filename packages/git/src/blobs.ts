import { asLines } from "@lazy/core/text/as-lines";
import { type GitOptions, git, gitFailure, tryGit } from "./run-git";

/** The length of each blob, by its id, from one command. */
export async function blobSizes(repo: string, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const args = ["cat-file", "--buffer", "--batch-check=%(objectsize)"];
  const sizes = (await git(repo, args, { input: asLines(ids) })).split("\n");
  return new Map(ids.map((id, at) => [id, Number(sizes[at])]));
}

/** The content of each blob, by its id, from one command. The caller has checked that they fit in memory. */
export async function readBlobs(
  repo: string,
  ids: string[],
  options: Pick<GitOptions, "cacheBy"> = {},
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const args = ["cat-file", "--buffer", "--batch=%(objectsize)"];
  const result = await tryGit(repo, args, { ...options, input: asLines(ids) });
  if (result.code !== 0 || result.truncated) throw gitFailure(args, result);
  let at = 0;
  for (const id of ids) {
    const start = result.stdout.indexOf("\n", at) + 1;
    const end = start + Number(result.stdout.toString("latin1", at, start));
    if (Number.isNaN(end)) throw new Error(`git cat-file lacks ${id}`);
    blobs.set(id, result.stdout.subarray(start, end));
    at = end + 1;
  }
  return blobs;
}
