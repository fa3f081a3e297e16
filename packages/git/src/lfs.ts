import { type LfsObject, POINTER_BYTES, parsePointer } from "@lazy/core/changes/lfs-pointer";
import { inBatches } from "@lazy/core/runner/lfs-batch";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { asLines } from "@lazy/core/text/as-lines";
import { blobSizes, readBlobs } from "./blobs";
import { git, gitOrNull, tryGit } from "./run-git";
import { withIndexOf } from "./scratch-index";

const BLOBS_AT_ONCE = 10_000;

/** An LFS pointer. `path` is one of the paths that hold its blob. */
export type Pointer = LfsObject & { blob: string; path: string };

/** Whether some `.gitattributes` of this commit or tree puts files in Git LFS. */
export async function hasLfsRule(repo: string, tree: string): Promise<boolean> {
  const rule = "^[[:space:]]*[^#[:space:]].*[[:space:]]filter=lfs";
  const args = ["grep", "-q", "-E", rule, tree, "--", ":(glob)**/.gitattributes"];
  return (await gitOrNull(repo, args, { cacheBy: [tree] })) !== null;
}

/** Those of `files` that `tree` assigns to Git LFS. */
export async function inLfs<File extends { path: string }>(
  repo: string,
  tree: string,
  files: File[],
): Promise<File[]> {
  if (files.length === 0 || !(await hasLfsRule(repo, tree))) return [];
  const answers = await withIndexOf(repo, tree, (inIndex) =>
    inIndex(
      ["check-attr", "--cached", "-z", "--stdin", "filter"],
      files.map(({ path }) => `${path}\0`).join(""),
    ),
  );
  // Each answer is a path, the attribute and its value.
  const fields = answers.split("\0");
  return files.filter((_, at) => fields[3 * at + 2] === "lfs");
}

/** The pointers reachable from `tips` and not from `known`, whatever their paths' attributes say. */
export async function findPointers(repo: string, tips: string[], known: string[]): Promise<Pointer[]> {
  const small = [`--filter=blob:limit=${POINTER_BYTES}`, "--filter=object:type=blob"];
  const listed = await git(repo, ["rev-list", "--objects", ...small, "--ignore-missing", "--stdin"], {
    input: asLines([...tips, ...known.map((commit) => `^${commit}`)]),
    cacheBy: [...tips, ...known],
  });
  const blobs = [...listed.matchAll(/^([0-9a-f]+) ([^\n]+)/gm)];
  return pointersAmong(repo, blobs);
}

/** The files of a commit that are in Git LFS. */
export async function listLfsFiles(repo: string, commit: string): Promise<Pointer[]> {
  const listed = await git(repo, ["ls-tree", "-r", "-l", "-z", commit]);
  const small = [...listed.matchAll(/(?:^|\0)100\d+ blob (\w+) +\d{1,3}\t([^\0]+)/g)];
  return inLfs(repo, commit, await pointersAmong(repo, small));
}

/** Each match holds a small blob and its path. */
async function pointersAmong(repo: string, blobs: RegExpMatchArray[]): Promise<Pointer[]> {
  const texts = await readSmallBlobs(
    repo,
    blobs.map(([, blob = ""]) => blob),
  );
  return blobs.flatMap(([, blob = "", path = ""]) => {
    const object = parsePointer(texts.get(blob) ?? "");
    return object ? [{ ...object, blob, path }] : [];
  });
}

/** The paths among `files` that `tree` assigns to Git LFS, though they hold no pointer. */
export async function rawLfsFiles(repo: string, tree: string, files: ChangedFile[]): Promise<string[]> {
  const regular = files.filter(({ mode }) => mode?.startsWith("100"));
  const assigned = await inLfs(repo, tree, regular);
  if (assigned.length === 0) return [];
  const sizes = await blobSizes(
    repo,
    assigned.map(({ blob }) => `${blob}`),
  );
  const small = [...sizes].flatMap(([blob, size]) => (size < POINTER_BYTES ? blob : []));
  const texts = await readSmallBlobs(repo, small);
  // Git LFS stores an empty file as it is.
  const isRaw = (text?: string) => text !== "" && !parsePointer(text ?? "");
  return assigned.filter(({ blob }) => isRaw(texts.get(`${blob}`))).map(({ path }) => path);
}

/** The address that this commit's `.lfsconfig` gives for LFS objects, if any. Git LFS ignores a broken file too. */
export async function configuredLfsUrl(
  repo: string,
  commit: string,
  isUpload: boolean,
): Promise<string | null> {
  const { stdout } = await tryGit(
    repo,
    ["config", "--no-includes", "-z", "-l", `--blob=${commit}:.lfsconfig`],
    {
      maxBytes: 1024 ** 2,
    },
  );
  const entries = stdout.toString().split("\0");
  const values = new Map(entries.map((entry) => entry.split("\n", 2) as [string, string]));
  const keys = ["lfs.pushurl", "lfs.url", "remote.origin.lfspushurl", "remote.origin.lfsurl"];
  return keys.flatMap((key) => ((isUpload || !key.includes("push")) && values.get(key)) || [])[0] ?? null;
}

async function readSmallBlobs(repo: string, blobs: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const some of inBatches(blobs, BLOBS_AT_ONCE))
    for (const [blob, bytes] of await readBlobs(repo, some, { cacheBy: some }))
      texts.set(blob, bytes.toString("latin1"));
  return texts;
}
