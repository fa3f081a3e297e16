const escaped = (text: string) => text.replace(/[^\w/]/g, "\\$&");

/**
 * Replaces each of the keys of `places` that stands in `text` as a whole path or address, or starts a longer
 * path. What is already in its real place stays, even if that lies below one of the keys.
 */
export function localise(text: string, places: ReadonlyMap<string, string>): string {
  if (places.size === 0) return text;
  const names = [...places.keys(), ...places.values()].sort((a, b) => b.length - a.length);
  const starts = (name: string) => (name.startsWith("/") ? "(?<![\\w./~*})-])" : "(?<![\\w.])");
  const pattern = names.map((name) => `${starts(name)}${escaped(name)}(?![\\w.-])`).join("|");
  return text.replace(new RegExp(pattern, "g"), (name) => places.get(name) ?? name);
}
