import { setImmediate } from "node:timers/promises";
import type { Check } from "@lazy/core/evidence/check/check-changes";
import { chooseToRead, FLAG_RULES, findFlags, needsSize } from "@lazy/core/evidence/find-flags";
import type { DiffFlag } from "@lazy/core/evidence/flags";
import { LIMITS } from "@lazy/core/limits";
import type { Settings } from "@lazy/core/settings/schema";
import { decodeText } from "@lazy/core/text/decode";
import type { Mask } from "@lazy/core/text/mask";
import { blobSizes, readBlobs } from "@lazy/git/blobs";
import { readFileAt } from "@lazy/git/commits";
import type { DiffEntry } from "@lazy/git/diff";
import { sha256 } from "../kernel/secrets";

/** Identifies all that a diff's flags depend on, besides the diff. */
export function flagsKey({ automation }: Settings): string {
  return sha256(`${FLAG_RULES} ${automation.accept_check ?? ""}`);
}

const blobsOf = (files: DiffEntry[]) => [
  ...new Set(files.flatMap(({ oldBlob, blob }) => [oldBlob ?? [], blob ?? []].flat())),
];

/** Reads what the rules need of a diff. It runs no git command if no changed path could matter. */
export async function measureFlags(
  repo: string,
  base: string,
  changed: DiffEntry[],
  check: Check,
  mask: Mask,
): Promise<DiffFlag[]> {
  const suspects = changed.filter((file) => needsSize(file, check));
  const sizes = await blobSizes(repo, blobsOf(suspects));
  const size = (id: string | null) => sizes.get(id ?? "") ?? 0;
  const sized = suspects.map((file) => ({ ...file, oldBytes: size(file.oldBlob), bytes: size(file.blob) }));
  const chosen = chooseToRead(sized, check);
  const blobs = await readBlobs(repo, blobsOf(chosen));
  const text = (id: string | null) => decodeText(blobs.get(id ?? "") ?? new Uint8Array());
  return findFlags({
    changed,
    sized,
    read: chosen.map((file) => ({ ...file, before: text(file.oldBlob), after: text(file.blob) })),
    check,
    async readBase(path) {
      const file = await readFileAt(repo, base, path, LIMITS.flagFileBytes);
      return file && decodeText(file.bytes);
    },
    mask: mask.text,
    pause: setImmediate,
  });
}
