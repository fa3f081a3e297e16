const NAMED = 10;

/** The first few, and how many more there are. `count` is for a list that is already cut. */
export function nameSome(names: string[], count = names.length, most = NAMED): string {
  const named = names.slice(0, most);
  const more = count - named.length;
  return more > 0 ? `${named.join(", ")} and ${more.toLocaleString("en-US")} more` : named.join(", ");
}
