import type { ChangedFile } from "@lazy/core/tasks/views";
import { askGit, tryGit } from "./run-git";
import { withIndexOf } from "./scratch-index";

const POINTER = "version https://git-lfs.github.com/spec/";

/** The paths among `files` that `tree` assigns to Git LFS, though they hold no pointer. */
export async function rawLfsFiles(repo: string, tree: string, files: ChangedFile[]): Promise<string[]> {
  if (!(await askGit(repo, ["grep", "-l", "filter=lfs", tree, "--", ":(glob)**/.gitattributes"]))) return [];
  const regular = files.filter(({ mode }) => mode?.startsWith("100"));
  const answers = await withIndexOf(repo, tree, (inIndex) =>
    inIndex(
      ["check-attr", "--cached", "-z", "--stdin", "filter"],
      regular.map(({ path }) => `${path}\0`).join(""),
    ),
  );
  // Each answer is a path, the attribute and its value.
  const fields = answers.split("\0");
  const raw: string[] = [];
  for (const { path, blob } of regular.filter((_, at) => fields[3 * at + 2] === "lfs")) {
    const { stdout } = await tryGit(repo, ["cat-file", "blob", `${blob}`], { maxBytes: POINTER.length });
    // Git LFS stores an empty file as it is.
    if (stdout.length && stdout.toString() !== POINTER) raw.push(path);
  }
  return raw;
}
