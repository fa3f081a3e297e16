import { LIMITS } from "../limits";
import { describeSize } from "../text/size";

// The browser and the CLI refuse some files before the server sees them, in the server's words.

export const IMPORT_IN_PARTS = "Import it in parts, or export fewer columns.";

export const SAVE_AS_UTF8 = 'Save it as "CSV UTF-8", or as Markdown in UTF-8.';

export function tooLargeMessage(name: string): string {
  return `${name} is over the limit of ${describeSize(LIMITS.importBytes)}. ${IMPORT_IN_PARTS}`;
}
