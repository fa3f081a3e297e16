import { closest, distance } from "fastest-levenshtein";

/** What was probably meant, if anything is only a slip away. */
export function nearest(written: string, known: readonly string[]): string | null {
  const found = known.length ? closest(written, known) : null;
  return found && distance(written, found) <= 2 ? found : null;
}
