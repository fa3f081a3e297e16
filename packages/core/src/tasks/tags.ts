import { z } from "zod";
import { LazyError } from "../errors";
import { LIMITS } from "../limits";

/** Lower case, with each run of characters that are neither letters nor digits made one hyphen. */
export function normaliseTag(text: string): string {
  return text
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
}

export const tagInput = z
  .string()
  .overwrite(normaliseTag)
  .min(1, "a tag needs a letter or a digit")
  .max(LIMITS.tagChars, `the limit is ${LIMITS.tagChars} characters`);

export function withTags(tags: string[], added: string[]): string[] {
  const all = [...new Set([...tags, ...added])].sort();
  if (all.length <= LIMITS.tagsPerTask) return all;
  throw new LazyError("invalid", `A task can have ${LIMITS.tagsPerTask} tags at most. Remove one first.`);
}
