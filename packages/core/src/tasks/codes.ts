import { slugSchema } from "../access/names";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const DERIVED_CHARS = 40;

export function looksLikeId(reference: string): boolean {
  return UUID.test(reference);
}

/** Commands take a code or an id, so a code may not look like one. */
export const codeSchema = slugSchema.refine(
  (code) => !looksLikeId(code),
  "a code cannot have the form of an id",
);

/** The goal's first words. Leaves room for the number that `firstFree` may add. */
export function codeFromGoal(goal: string): string {
  // By way of upper case, which spells out ß.
  const words = goal
    .normalize("NFKD")
    .toUpperCase()
    .toLowerCase()
    .replace(/\p{M}|['’]/gu, "")
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
  let code = words[0]?.slice(0, DERIVED_CHARS) ?? "";
  for (const word of words.slice(1)) {
    if (code.length + 1 + word.length > DERIVED_CHARS) break;
    code += `-${word}`;
  }
  return codeSchema.safeParse(code).success ? code : "task";
}

export function firstFree(name: string, isTaken: (name: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}
