import { LIMITS } from "../limits";

/**
 * Those of a prompt's files that go with it as pictures, in their order. If there is no room for all, the newest go.
 * `held` are the files of earlier prompts in the same conversation.
 */
export function choosePictures<File extends { pictureBytes: number | null }>(
  files: File[],
  held: File[],
): File[] {
  let room = held.reduce(
    (left, { pictureBytes }) => left - (pictureBytes ?? 0),
    LIMITS.pictureBytesPerConversation,
  );
  const chosen: File[] = [];
  for (const file of files.toReversed()) {
    if (!file.pictureBytes || file.pictureBytes > room || chosen.length === LIMITS.picturesPerPrompt)
      continue;
    room -= file.pictureBytes;
    chosen.unshift(file);
  }
  return chosen;
}
