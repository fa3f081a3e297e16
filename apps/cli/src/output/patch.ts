import { neutralise } from "@lazy/core/text/harmless";
import { type Colour, paint } from "./print";

const LINE_COLOURS: Record<string, Colour> = {
  "+": "green",
  "-": "red",
  "@": "cyan",
  d: "bold",
  "#": "yellow",
};

/** A patch for a terminal: coloured, and with control characters made harmless. */
export function patchLines(patch: string): string[] {
  return patch
    .trimEnd()
    .split("\n")
    .map((line) => paint(LINE_COLOURS[line.charAt(0)], neutralise(line)));
}
