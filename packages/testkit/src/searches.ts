import { PLACES, type Search, type Term } from "@lazy/core/search/grammar";
import { TASK_STATUSES } from "@lazy/core/tasks/statuses";
import { TASK_TYPES } from "@lazy/core/tasks/views";
import fc from "fast-check";

type Vocabulary = Record<"text" | "tag" | "reference" | "day", fc.Arbitrary<string>>;

/** Searches of every form, within the limits, over these values. */
export function anySearch({ text, tag, reference, day }: Vocabulary): fc.Arbitrary<Search> {
  const places = fc.oneof(fc.constant([]), fc.subarray([...PLACES], { minLength: 1 }));
  const one = fc.constantFrom;
  const term = fc.oneof(
    { weight: 7, arbitrary: fc.record({ kind: one("text"), text, places }) },
    fc.record({ kind: one("goal"), text }),
    fc.record({ kind: one("tag"), tag }),
    fc.record({ kind: one("status"), status: one(...TASK_STATUSES) }),
    fc.record({ kind: one("type"), type: one(...TASK_TYPES) }),
    fc.record({ kind: one("task", "parent"), reference }),
    fc.record({ kind: one("created"), comparison: one(">", ">=", "<", "<=", "="), day }),
  ) as fc.Arbitrary<Term>;
  const over = (part: fc.Arbitrary<Search>) =>
    fc.oneof(
      term,
      fc.record({ kind: one("not"), of: part }),
      fc.record({ kind: one("and"), of: fc.array(part, { minLength: 2, maxLength: 2 }) }),
      fc.record({ kind: one("or"), of: fc.array(part, { minLength: 2, maxLength: 3 }) }),
    ) as fc.Arbitrary<Search>;
  return over(over(over(term)));
}

const BINDING = { or: 1, and: 2, not: 3 };

const quoted = (text: string) =>
  /^[a-z%_\\'][^\s():]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`;

/** A query that means this search, with no more parentheses and quotes than it takes. */
export function printSearch(search: Search, around = 0): string {
  switch (search.kind) {
    case "and":
    case "or": {
      const parts = search.of.map((part) => printSearch(part, BINDING[search.kind]));
      const printed = parts.join(search.kind === "or" ? " OR " : around ? " " : " AND ");
      return around >= BINDING[search.kind] ? `(${printed})` : printed;
    }
    case "not":
      return `NOT ${printSearch(search.of, BINDING.not)}`;
    case "text":
      return search.places.length
        ? `(in:${search.places.join("|")} ${quoted(search.text)})`
        : quoted(search.text);
    case "goal":
      return `goal:${quoted(search.text)}`;
    case "tag":
      return `${around ? "#" : "tag:"}${search.tag}`;
    case "status":
      return `status:${search.status}`;
    case "type":
      return `type:${search.type}`;
    case "task":
    case "parent":
      return `${search.kind}:${quoted(search.reference)}`;
    case "created":
      return `created:${search.comparison}${search.day}`;
  }
}
