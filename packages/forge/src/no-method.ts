import type { Merge, MergeMethod } from "./forge";

/** The refusal of a merge whose repository allows none of these methods. */
export function noMethod(methods: MergeMethod[]): Merge {
  return {
    kind: "refused",
    words: `These commits can land only by ${methods.join(" or ")}. Allow that in the repository's settings.`,
  };
}
