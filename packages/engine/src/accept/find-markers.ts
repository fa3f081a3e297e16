import { addedMarkers, leftByMerge, MAYBE_A_MARKER } from "@lazy/core/accept/conflict-markers";
import { LIMITS } from "@lazy/core/limits";
import { neutralise } from "@lazy/core/text/harmless";
import { readBlob } from "@lazy/git/commits";
import { commitsBeyond, type Version, versionsBetween, versionsIn } from "@lazy/git/versions";
import { LRUCache } from "lru-cache";
import type { Range } from "../tasks/branch-of";

/** A task that adds many fixtures would otherwise have them all read at each view. */
const answers = new LRUCache<string, string[]>({ max: 1000 });

/** The paths in which a task's files still hold markers that one of its merges left. */
export async function findMarkers(repo: string, range: Range): Promise<string[]> {
  const key = `${repo} ${range.base} ${range.head}`;
  const paths = answers.get(key) ?? (await search(repo, range));
  answers.set(key, paths);
  return paths;
}

async function search(repo: string, { base, formerBases, head }: Range): Promise<string[]> {
  const suspects = await versionsBetween(repo, { from: base, to: head }, MAYBE_A_MARKER);
  if (suspects.length === 0) return [];
  const history = await versionsIn(
    repo,
    await commitsBeyond(repo, head, [base, ...formerBases]),
    MAYBE_A_MARKER,
  );
  const text = async (blob: string) =>
    (await readBlob(repo, blob, LIMITS.wholePatchBytes)).bytes.toString("latin1");
  const read = ({ blob, before }: Version) => Promise.all([text(blob), Promise.all(before.map(text))]);

  const paths: string[] = [];
  for (const suspect of suspects) {
    const [now, [before = ""]] = await read(suspect);
    const added = addedMarkers(now, before);
    // The whole diff counts too, since an amend or a squash forgets the merge.
    const versions = added.size ? [suspect, ...history.filter(({ path }) => path === suspect.path)] : [];
    for (const version of versions) {
      if (!leftByMerge(...(await read(version))).some((line) => added.has(line))) continue;
      paths.push(neutralise(suspect.path));
      break;
    }
  }
  return paths;
}
