import type { Merge, MergeMethod } from "./forge";

/** The refusal of a merge whose repository allows none of these methods. */
export function onlyBy(methods: MergeMethod[], remedy: string): Merge {
  return { kind: "refused", words: `These commits can land only by ${methods.join(" or ")}. ${remedy}` };
}
