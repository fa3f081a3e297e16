import fc from "fast-check";
import { expect, test } from "vitest";
import { readWanted, settledComments } from "./adoption";

const HOME = "https://forge.test/Acme/shop";

test.each([
  ["12", { number: 12 }],
  ["#12", { number: 12 }],
  ["https://forge.test/acme/Shop/pull/12/files?w=1#diff-3", { number: 12 }],
  ["https://forge.test/acme/shop/-/merge_requests/12", { number: 12 }],
  ["refs/heads/12", { branches: ["refs/heads/12", "12"] }],
  ["origin/fix/12", { branches: ["origin/fix/12", "fix/12"] }],
  ["20240101120000", { branches: ["20240101120000", "20240101120000"] }],
])("%s is read", (text, wanted) => {
  expect(readWanted(text, HOME)).toEqual(wanted);
});

test.each([
  "https://forge.test/acme/shop-2/pull/12",
  "https://other.test/acme/shop/pull/12",
  "https://forge.test/acme/shop/pull/12x",
  "https://forge.test/acme/shop",
])("%s is no pull request of the project", (text) => {
  expect(() => readWanted(text, HOME)).toThrow("not the address of a pull request");
});

test("with no forge, a number is a branch's name", () => {
  expect(readWanted("12", null)).toEqual({ branches: ["12", "12"] });
  expect(() => readWanted(`${HOME}/pull/12`, null)).toThrow("connected to no forge");
});

const account = (id) => ({ id, login: id, isBot: false });
/** Each is an author, with `thread`, `standing` or `body`. Gives the places of those that need an answer. */
function unanswered(...written) {
  const comments = written.map(([id, { thread, standing, body = "Words" } = {}], at) => ({
    key: String(at),
    author: account(id),
    body,
    standing,
    thread: thread ?? null,
  }));
  const isLazys = ({ author }) => author.id === "lazy";
  const settled = settledComments(comments, account("author"), isLazys);
  return comments.filter((one) => !settled.has(one.key) && !isLazys(one)).map(({ key }) => Number(key));
}

test.each([
  ["a remark that the author replied to", [["ana"], ["author"], ["ana"]], [2]],
  ["a reply in another thread", [["ana", { thread: "1" }], ["author"], ["author", { thread: "2" }]], [0]],
  [
    "a thread that Lazy answered",
    [
      ["ana", { thread: "1" }],
      ["lazy", { thread: "1" }],
    ],
    [],
  ],
  ["changes that are still asked for", [["ana", { standing: "asks_for_changes" }], ["author"]], [0]],
  ["a review that is withdrawn", [["ana", { standing: "withdrawn" }]], []],
  ["the author's @lazy, which answers nobody", [["ana"], ["author", { body: "@lazy see above" }]], [0, 1]],
])("what needs an answer at adoption: %s", (_, written, wanted) => {
  expect(unanswered(...written)).toEqual(wanted);
});

test("a reviewer's last word always needs an answer", () => {
  const thread = fc.constantFrom(undefined, "1", "2");
  const comment = fc.tuple(fc.constantFrom("ana", "author", "lazy"), fc.record({ thread }));
  fc.assert(
    fc.property(fc.array(comment), thread, (before, thread) => {
      expect(unanswered(...before, ["ana", { thread }])).toContain(before.length);
    }),
    { seed: 1 },
  );
});
