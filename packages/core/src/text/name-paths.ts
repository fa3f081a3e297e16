import { oneLine } from "./harmless";
import { plural } from "./plural";

const NAMED = 10;

/** The first few of `paths`, for a sentence. `count` is for a list that was cut short already. */
export function namePaths(paths: string[], count: number = paths.length): string {
  const named = paths.slice(0, NAMED);
  const more = count > named.length ? ` and ${plural(count - named.length, "other")}` : "";
  return named.map(oneLine).join(", ") + more;
}
