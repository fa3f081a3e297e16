import type { Suggestion } from "@lazy/core/suggest/suggest";
import { harmless, oneLine } from "@lazy/core/text/harmless";
import { paint } from "./print";

/** The reasons are comments, so the whole can go into a file, to be edited and given back with `-f`. */
export function suggestionLines({ toml, reasons }: Suggestion): string[] {
  const comments = reasons.map((reason) => paint("dim", `# ${oneLine(reason)}`));
  return toml ? [...comments, "", harmless(toml).trimEnd()] : comments;
}
