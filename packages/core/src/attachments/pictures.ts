import { LIMITS } from "../limits";

/**
 * Those of a prompt's files that go with it as pictures, in their order. If there is no room for all, the newest go.
 * `heldBytes` are those of the pictures that its conversation has already.
 */
export function choosePictures<File extends { pictureBytes: number | null }>(
  files: File[],
  heldBytes: number,
): File[] {
  let room = LIMITS.pictureBytesPerConversation - heldBytes;
  const chosen: File[] = [];
  for (const file of files.toReversed()) {
    if (!file.pictureBytes || file.pictureBytes > room || chosen.length === LIMITS.picturesPerPrompt)
      continue;
    room -= file.pictureBytes;
    chosen.unshift(file);
  }
  return chosen;
}
