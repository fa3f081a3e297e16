import { LIMITS } from "../limits";

const MB = 2 ** 20;

/** Sources are smaller than this, and are always saved. */
const LEAST_BYTES = MB;

export const OVERSIZED_RULE = `Lazy saves no uncommitted file over ${LIMITS.looseFileBytes / MB} MB, and leaves the largest out once all pass ${LIMITS.looseBytes / MB} MB.`;

/** Which of these uncommitted files a save leaves out. */
export function tooLargeToSave(files: { path: string; bytes: number }[]): string[] {
  let total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const left: string[] = [];
  const large = files.filter(({ bytes }) => bytes >= LEAST_BYTES);
  for (const { path, bytes } of large.sort((one, other) => other.bytes - one.bytes)) {
    if (bytes <= LIMITS.looseFileBytes && total <= LIMITS.looseBytes) break;
    left.push(path);
    total -= bytes;
  }
  return left;
}
