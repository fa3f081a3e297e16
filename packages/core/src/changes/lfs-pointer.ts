/** The content of a file in Git LFS: its SHA-256 and its length. */
export type LfsObject = { oid: string; size: number };

/** Git LFS takes no file of this size or more for a pointer. */
export const POINTER_BYTES = 1024;

const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})$/;

/** The object that this text stands for, if it is a pointer. */
export function parsePointer(text: string): LfsObject | null {
  const [, oid, size] = (text.length < POINTER_BYTES && POINTER.exec(text.trim())) || [];
  return oid ? { oid, size: Number(size) } : null;
}
