/** What a forge calls things. `mark` stands before a pull request's number. */
export type ForgeWords = { name: string; pull: string; mark: string };

/** For a project that is connected to no forge. */
export const USUAL_WORDS: ForgeWords = { name: "the forge", pull: "pull request", mark: "#" };

/** Such as `#12`, or GitLab's `!12`. */
export function pullRef({ mark }: ForgeWords, number: number): string {
  return `${mark}${number}`;
}

/** "Pull request" or "Merge request", for a heading or the start of a sentence. */
export function pullHeading({ pull }: ForgeWords): string {
  return pull.charAt(0).toUpperCase() + pull.slice(1);
}
