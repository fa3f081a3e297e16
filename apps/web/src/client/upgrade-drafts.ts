import { type Fields, writeDraft } from "./draft-store";
import { readStored, store, storedNames } from "./storage";

const plain = (text: string): Fields => ({ text });
const marked = (text: string): Fields => ({ text: text.slice(1) });
const query = (text: string): Fields => Object.fromEntries(new URLSearchParams(text));
const json = (text: string): Fields =>
  Object.fromEntries(Object.entries(JSON.parse(text)).map(([field, value]) => [field, String(value)]));

/** How version 0.1.0 stored each kind of unsent text. */
const FORMATS: Record<string, (text: string) => Fields> = {
  feedback: plain,
  close: plain,
  override: plain,
  bulk: plain,
  answer: marked,
  note: marked,
  journal: marked,
  edit: query,
  "new-task": query,
  configuration: json,
  "line-comment": json,
  "set-up": (text) => ({ toml: JSON.parse(text) }),
};

const upgraded = new Set<string>();

/** Turns what an earlier version kept under this prefix into drafts, once. */
export function upgradeDrafts(person: string): void {
  if (upgraded.has(person)) return;
  upgraded.add(person);
  for (const stored of storedNames("localStorage").filter((one) => one.startsWith(person))) {
    const name = stored.slice(person.length);
    const read = FORMATS[name.split(":")[0] ?? ""];
    if (!read) continue;
    const fields = read(readStored("localStorage", stored) ?? "");
    const form = name.startsWith("line-comment:") ? `\n${fields.id ?? ""}` : "";
    store("localStorage", stored, null);
    writeDraft(`${person}draft:${name}${form}`, fields);
  }
}
