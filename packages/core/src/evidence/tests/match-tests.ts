import type { TestCase } from "./read-tests";
import { BOILERPLATE, gainOf, traceOf } from "./rework";

/** The tests of one changed file, which may have been renamed. */
export type FileTests = { before: TestCase[]; after: TestCase[] };

/** Each test from before the change, with what it has become. One that is gone has no entry. */
export type Matches = Map<TestCase, TestCase>;

/** Each lost test is compared with this many new ones at most, which keeps the cost linear. */
const CANDIDATES = 40;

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

/** Each test's place in its file: the last test before it that the change keeps. */
function placesOf(tests: TestCase[], keptAs: (test: TestCase) => TestCase | undefined) {
  let last: TestCase | null = null;
  return new Map(
    tests.map((test) => {
      last = keptAs(test) ?? last;
      return [test, last];
    }),
  );
}

function matchReworked(files: FileTests[], matches: Matches, fresh: Set<TestCase>): void {
  // What each test has gained: all its words if it is new.
  const gains = new Map([...fresh].map((test) => [test, gainOf(test.words, test.name)]));
  for (const [old, now] of matches) {
    const counts = countWords([old.words]);
    const gained = [...countWords([now.words])].filter(([word, count]) => count > (counts.get(word) ?? 0));
    if (gained.length) gains.set(now, gainOf(gained.map(([word]) => word)));
  }
  const holders = new Map<string, TestCase[]>();
  for (const [test, { words }] of gains)
    for (const word of [test.name, ...words]) append(holders, word, test, CANDIDATES);

  for (const { before, after } of files) {
    const spread = countWords(before.map(({ words }) => new Set(words)));
    const neighbours = after.filter((test) => gains.has(test));
    const gainedHere = gainOf(neighbours.flatMap((test) => [...(gains.get(test)?.words ?? [])]));
    const oldPlaces = placesOf(before, (test) => matches.get(test));
    const places = placesOf(after, (test) => (fresh.has(test) ? undefined : test));
    for (const old of before.filter((test) => !matches.has(test))) {
      const trace = traceOf(old, spread);
      const candidates = new Set([
        ...neighbours.slice(0, CANDIDATES),
        ...[old.name, ...trace.rarest].flatMap((word) => holders.get(word) ?? []),
      ]);
      const ranked = [...candidates]
        .flatMap((now) => {
          const gain = gains.get(now);
          return gain && mayBecome(old, now) ? { now, gain, share: trace.shareIn(gain) } : [];
        })
        .sort((one, other) => other.share - one.share);
      const best =
        ranked.find(({ now, gain }) =>
          trace.isReworkedAs(gain, fresh.has(now) && places.get(now) === oldPlaces.get(old)),
        ) ?? (trace.isSplitInto(gainedHere) ? ranked[0] : undefined);
      if (best) matches.set(old, best.now);
    }
  }
}

/** For each test that is gone, the new one that stands where it stood, if there is one. */
export function successorsOf(files: FileTests[], matches: Matches): Matches {
  const kept = new Set(matches.values());
  const successors: Matches = new Map();
  for (const { before, after } of files) {
    const newAt = new Map<TestCase | null, TestCase[]>();
    for (const [test, place] of [...placesOf(after, (one) => (kept.has(one) ? one : undefined))].reverse())
      if (!kept.has(test) && !test.parent) append(newAt, place, test);
    for (const [old, place] of placesOf(before, (one) => matches.get(one))) {
      const now = !matches.has(old) && !old.parent && newAt.get(place)?.pop();
      if (now) successors.set(old, now);
    }
  }
  return successors;
}
