import { oneLine } from "./harmless";

/** Marks that reverse the direction of text could make a program's name look like a picture's. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The last part of a path, as one line that shows what it is. It may be empty, "." or "..". */
export function plainName(path: string): string {
  return oneLine(fileName(path).replace(DIRECTION_MARKS, ""));
}
