import type { Mask } from "../text/mask";

/** Git cuts the line that it quotes after a hunk's numbers, and no mask would know half a secret. */
const QUOTED_LINE = /^(@@ [^@]+ @@).*/;

/** Masks each side as its file reads, since the signs before the lines would hide a secret that is wrapped. */
export function maskPatch(mask: Mask, patch: string): string {
  if (mask.isEmpty) return patch;
  const raw = patch.split("\n").map((line) => line.replace(QUOTED_LINE, "$1"));
  // Headers name files.
  const lines = raw.map((line) => (/^[ +-]/.test(line) ? line : mask.text(line)));
  for (const side of [/^[ -]/, /^[ +]/]) {
    const places = raw.flatMap((line, at) => (side.test(line) ? [at] : []));
    const masked = mask.lines(places.map((at) => raw[at]?.slice(1) ?? ""));
    for (const [nth, at] of places.entries()) {
      const line = `${raw[at]?.charAt(0)}${masked[nth]}`;
      if (line !== raw[at]) lines[at] = line;
    }
  }
  return lines.join("\n");
}
