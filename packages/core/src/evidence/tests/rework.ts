import type { TestCase } from "./read-tests";

/** Keywords and the words of test libraries, which say nothing about what a test is for. */
export const BOILERPLATE =
  /^(x?it|test|def|fn|func|function|void|public|async|await|const|let|var|mut|new|self|t|T|testing|if|return|nil|err|throws|Exception|Test|skip|only|expect|require|should|to([A-Z]\w*)?|assert\w*|is[A-Z]\w*|(strict|deep|deepStrict)?[eE]qual|Errorf?|Fatalf?|unwrap)$/;

/**
 * The shares of a test's distinctive words, literals and calls that another must have, to count as the same test
 * reworked. A merely similar title earns nothing, since that is how a test's siblings are named.
 */
const KEPT = {
  sameTitle: { words: 0.2, literals: 0, calls: 0 },
  sameInput: { words: 0.2, literals: 0, calls: 0.1 },
  longerTitle: { words: 0.5, literals: 0.5, calls: 0.6 },
  otherTitle: { words: 0.6, literals: 0.75, calls: 0.75 },
  split: { words: 0.7, literals: 0.9, calls: 0.75 },
};

const WORDS_COMPARED = 300;
const PIECES_COMPARED = 30;

/** The lower-case words in a name or a text. */
function piecesOf(text: string): string[] {
  const spaced = text.slice(0, 300).replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
  return (spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, PIECES_COMPARED);
}

const titleOf = (name: string) =>
  new Set(piecesOf(name).filter((word) => !/^(test|should|an?|the|it|is|are)$/.test(word)));
const isWithin = (some: Set<string>, all: Set<string>) =>
  some.size > 0 && [...some].every((one) => all.has(one));

/** The words that a change adds to a test. Only a new test has a `title`. */
export type Gain = { words: Set<string>; pieces: Set<string>; title: Set<string> };

export function gainOf(words: string[], name = ""): Gain {
  return { words: new Set(words), pieces: new Set(words.flatMap(piecesOf)), title: titleOf(name) };
}

/** Asks what has become of a test that is gone. `spread` counts the tests of its file that have each word. */
export function traceOf(old: TestCase, spread: Map<string, number>) {
  // A word that many tests of the file have, such as one of their set-up, counts for little.
  const words = [...new Set(old.words)]
    .filter((word) => !BOILERPLATE.test(word))
    .map((word) => ({ word, weight: 1 / (spread.get(word) ?? 1) }))
    .sort((one, other) => other.weight - one.weight)
    .slice(0, WORDS_COMPARED)
    .map((one) => ({ ...one, pieces: piecesOf(one.word) }));
  const literals = words.filter(({ word }) => old.literals.has(word));
  const calls = words.filter(({ word }) => old.calls.has(word));
  const inputs = literals.filter(({ word }) => old.inputs.has(word));
  const title = titleOf(old.name);
  // What both its title and its code speak of: "expired" and `exp`.
  const subjects = [...new Set(words.flatMap(({ pieces }) => pieces))].flatMap((piece) =>
    [...title].flatMap((word) => (piece.length >= 3 && word.startsWith(piece) ? { word, piece } : [])),
  );

  const shareOf = (some: typeof words, gain: Gain) => {
    let [kept, total] = [0, 0];
    for (const { word, weight, pieces } of some) {
      total += weight;
      if (gain.words.has(word)) kept += weight;
      // A long text that was edited survives in part.
      else if (pieces.length >= 5 && old.literals.has(word))
        kept += weight * (pieces.filter((piece) => gain.pieces.has(piece)).length / pieces.length) ** 2;
    }
    return total ? kept / total : 1;
  };
  const keeps = (gain: Gain, least: typeof KEPT.split) =>
    words.length > 0 &&
    !subjects.some(({ word, piece }) => !gain.title.has(word) && !gain.pieces.has(piece)) &&
    shareOf(words, gain) >= least.words &&
    shareOf(literals, gain) >= least.literals &&
    shareOf(calls, gain) >= least.calls;

  return {
    rarest: words.slice(0, 3).map(({ word }) => word),
    shareIn: (gain: Gain) => shareOf(words, gain),
    /** `isInPlace`: the other test is new, and stands where this one stood. */
    isReworkedAs(gain: Gain, isInPlace: boolean): boolean {
      const hasOwnInput = inputs.some(
        ({ word, weight }) => weight === 1 && word.length >= 8 && gain.words.has(word),
      );
      if (isInPlace && hasOwnInput && shareOf(inputs, gain) >= 0.75 && keeps(gain, KEPT.sameInput))
        return true;
      const [isExtended, isShortened] = [isWithin(title, gain.title), isWithin(gain.title, title)];
      if (isExtended && isShortened) return keeps(gain, KEPT.sameTitle);
      return keeps(
        gain,
        isExtended || (isShortened && gain.title.size >= 4) ? KEPT.longerTitle : KEPT.otherTitle,
      );
    },
    /** Only a test of several things can have been split. */
    isSplitInto: (gain: Gain) => old.assertions !== 1 && keeps(gain, KEPT.split),
  };
}
