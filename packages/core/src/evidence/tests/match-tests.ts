import type { TestCase } from "./read-tests";

/** The tests of one changed file, which may have been renamed. */
export type FileTests = { before: TestCase[]; after: TestCase[] };

/** Each test from before the change, with what it has become. One that is gone has no entry. */
export type Matches = Map<TestCase, TestCase>;

/** Keywords and the words of test libraries, which say nothing about what a test is for. */
const BOILERPLATE =
  /^(x?it|test|def|fn|func|function|void|public|async|await|const|let|var|mut|new|self|t|T|testing|if|return|nil|err|throws|Exception|Test|skip|only|expect|require|should|to([A-Z]\w*)?|assert\w*|is[A-Z]\w*|(strict|deep|deepStrict)?[eE]qual|Errorf?|Fatalf?|unwrap)$/;

/**
 * The share of a test's distinctive words that another must have, to count as the same test reworked.
 * One that is akin, by its title or by a long text that no other test had, needs fewer.
 */
const ALIKE = { reworked: 0.6, akin: 0.2, absorbed: 0.7 };

/** Each lost test is compared with this many new ones at most, which keeps the cost linear. */
const CANDIDATES = 40;
const WORDS_COMPARED = 300;

function titleWords(name: string): Set<string> {
  const words =
    name
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.slice(0, 30).filter((word) => !/^(test|should|an?|the|it)$/.test(word)));
}

function areSimilarlyNamed(one: Set<string>, other: Set<string>): boolean {
  const shared = [...one].filter((word) => other.has(word)).length;
  const isExtended = shared >= 3 && shared === one.size;
  return isExtended || shared / Math.max(one.size, other.size, 1) >= 0.6;
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value, most = Infinity): void {
  const list = lists.get(key) ?? [];
  if (list.length < most) list.push(value);
  lists.set(key, list);
}

function countWords(lists: Iterable<string>[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const words of lists) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** A test that has moved to where no runner looks is lost. */
const mayBecome = (old: TestCase, now: TestCase) => now.isNamed || !old.isNamed;

/** Follows tests through moves, new titles, edits, splits and merges. */
export function matchTests(files: FileTests[]): Matches {
  const matches: Matches = new Map();
  const unmatched = new Set(files.flatMap(({ after }) => after));
  const pairBy = (keyOf: (test: TestCase, file: number) => string | null) => {
    const waiting = new Map<string, TestCase[]>();
    for (const [file, { after }] of files.entries())
      for (const test of after.toReversed())
        if (unmatched.has(test)) append(waiting, `${test.isNamed} ${keyOf(test, file)}`, test);
    for (const [file, { before }] of files.entries())
      for (const test of before) {
        const key = matches.has(test) ? null : keyOf(test, file);
        if (key === null) continue;
        const now =
          waiting.get(`true ${key}`)?.pop() ?? (test.isNamed ? null : waiting.get(`false ${key}`)?.pop());
        if (!now) continue;
        matches.set(test, now);
        unmatched.delete(now);
      }
  };
  pairBy(({ suite, name, words }, file) => `${file} ${suite} ${name} ${words.join(" ")}`);
  pairBy(({ suite, name }, file) => `${file} ${suite} ${name}`);
  pairBy(({ words }) => (words.every((word) => BOILERPLATE.test(word)) ? null : words.join(" ")));
  pairBy(({ name }, file) => `${file} ${name}`);
  pairBy(({ suite, name }) => (suite ? `${suite} ${name}` : null));
  if (files.some(({ before }) => before.some((test) => !matches.has(test))))
    matchReworked(files, matches, unmatched);
  return matches;
}

function matchReworked(files: FileTests[], matches: Matches, fresh: Set<TestCase>): void {
  // What each test has gained: all its words if it is new.
  const gains = new Map([...fresh].map((test) => [test, new Set(test.words)]));
  for (const [old, now] of matches) {
    const counts = countWords([old.words]);
    const gained = [...countWords([now.words])].filter(([word, count]) => count > (counts.get(word) ?? 0));
    if (gained.length) gains.set(now, new Set(gained.map(([word]) => word)));
  }
  const titles = new Map([...fresh].map((test) => [test, titleWords(test.name)]));
  const holders = new Map<string, TestCase[]>();
  for (const [test, words] of gains)
    for (const word of [test.name, ...words]) append(holders, word, test, CANDIDATES);

  for (const { before, after } of files) {
    const spread = countWords(before.map(({ words }) => new Set(words)));
    const neighbours = after.filter((test) => gains.has(test));
    const gainedHere = new Set(neighbours.flatMap((test) => [...(gains.get(test) ?? [])]));
    for (const old of before.filter((test) => !matches.has(test))) {
      // A word that many tests of the file have, such as one of their set-up, counts for little.
      const weighted = [...new Set(old.words)]
        .filter((word) => !BOILERPLATE.test(word))
        .map((word) => ({ word, weight: 1 / (spread.get(word) ?? 1) }))
        .sort((one, other) => other.weight - one.weight)
        .slice(0, WORDS_COMPARED);
      const total = weighted.reduce((sum, { weight }) => sum + weight, 0);
      const shareIn = (words?: Set<string>) =>
        weighted.reduce((sum, { word, weight }) => sum + (words?.has(word) ? weight : 0), 0) / (total || 1);
      const inputs = weighted.flatMap(({ word, weight }) =>
        weight === 1 && word.length >= 20 && /\W/.test(word) ? word : [],
      );
      const title = titleWords(old.name);
      const candidates = new Set([
        ...neighbours.slice(0, CANDIDATES),
        ...[old.name, ...weighted.slice(0, 3).map(({ word }) => word)].flatMap(
          (word) => holders.get(word) ?? [],
        ),
      ]);
      const [best] = [...candidates]
        .filter((now) => mayBecome(old, now))
        .map((now) => {
          const isNamesake = areSimilarlyNamed(title, titles.get(now) ?? new Set());
          const hasSameInput =
            now.path === old.path && fresh.has(now) && inputs.some((text) => gains.get(now)?.has(text));
          const least = isNamesake || hasSameInput ? ALIKE.akin : ALIKE.reworked;
          return { now, margin: shareIn(gains.get(now)) - least };
        })
        .sort((one, other) => other.margin - one.margin);
      if (best && (best.margin >= 0 || shareIn(gainedHere) >= ALIKE.absorbed)) matches.set(old, best.now);
    }
  }
}
