/** Sources are smaller than this, and are always saved. */
const LEAST_BYTES = 2 ** 20;

export const DEFAULT_LOOSE_FILE_MB = 100;

/** All uncommitted files together may take this many times what one may. */
export const LOOSE_FILES = 5;

export const OVERSIZED_RULE = `Lazy saves no uncommitted file over the runner's LAZY_LOOSE_FILE_MB (${DEFAULT_LOOSE_FILE_MB} MB by default), and leaves the largest out once all pass ${LOOSE_FILES} times that.`;

/** Which of these uncommitted files a save leaves out, where one may take `mostBytes`. */
export function tooLargeToSave(files: { path: string; bytes: number }[], mostBytes: number): string[] {
  let total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const left: string[] = [];
  const large = files.filter(({ bytes }) => bytes >= LEAST_BYTES);
  for (const { path, bytes } of large.sort((one, other) => other.bytes - one.bytes)) {
    if (bytes <= mostBytes && total <= LOOSE_FILES * mostBytes) break;
    left.push(path);
    total -= bytes;
  }
  return left;
}
