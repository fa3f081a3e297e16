import { isCiDefinition } from "../accept/protected-files";
import { LIMITS } from "../limits";
import type { ChangedFile } from "../tasks/views";
import { clip, neutralise, oneLine } from "../text/harmless";
import { nameSome } from "../text/name-some";
import { plural } from "../text/plural";
import { type Check, checkChanges, mayChangeCheck } from "./check/check-changes";
import type { ReadBase } from "./check/follow-check";
import { dependencyChanges, isLockFile, mayListDependencies } from "./dependency-changes";
import { type Finding, oldPathOf, type ReadFile } from "./diff-file";
import { type DiffFlag, FLAG_CODES, type FlagCode, joinFlags } from "./flags";
import { mayHoldTests } from "./tests/read-tests";
import { testChanges } from "./tests/test-changes";

/** Raise this when the rules change, and stored flags are computed again. */
export const FLAG_RULES = 3;

export type SizedFile = ChangedFile & { oldBytes: number; bytes: number };

export type FlagFacts = {
  changed: ChangedFile[];
  /** The files that `needsSize` chose. */
  sized: SizedFile[];
  /** The files that `chooseToRead` chose. */
  read: ReadFile[];
  check: Check;
  readBase: ReadBase;
  mask: (text: string) => string;
  /** Awaited between files, so that a large diff does not hold up a server's other work. */
  pause: () => Promise<void>;
};

const hasTests = (file: ChangedFile) => mayHoldTests(file.path) || mayHoldTests(oldPathOf(file));

const needsText = (file: ChangedFile, check: Check) =>
  hasTests(file) || mayListDependencies(file.path) || mayChangeCheck(file, check);

/** Files that people write line by line, so that few new lines mean few new bytes. */
const WRITTEN =
  /\.(tsx?|jsx|py|go|rs|java|kt|rb|php|c|h|cc|cpp|cs|swift|vue|svelte|scss|md|rst|toml|ya?ml|sh)$/;
const FEW_LINES = 2000;

/** With no such file in a diff, its flags follow from the paths alone. */
export function needsSize(file: ChangedFile, check: Check): boolean {
  if (file.mode === "160000" || file.old_mode === "160000") return false;
  const mayBeLarge = file.binary || file.additions > (WRITTEN.test(file.path) ? FEW_LINES : 0);
  return (mayBeLarge && file.change !== "deleted") || needsText(file, check);
}

/** The files whose text the rules need, as far as the limits allow. Lock files come last, since they matter least. */
export function chooseToRead<File extends SizedFile>(sized: File[], check: Check): File[] {
  let left: number = LIMITS.flagDiffBytes;
  return sized
    .filter((file) => needsText(file, check) && Math.max(file.oldBytes, file.bytes) <= LIMITS.flagFileBytes)
    .sort((one, other) => Number(isLockFile(one.path)) - Number(isLockFile(other.path)))
    .filter(({ oldBytes, bytes }) => {
      left -= oldBytes + bytes;
      return left >= 0;
    });
}

/** Git keeps a text file's edit as a small delta, but each version of a binary file whole. */
function isNewlyLarge({ path, change, binary, oldBytes, bytes }: SizedFile): boolean {
  if (bytes < LIMITS.largeFileBytes || isLockFile(path)) return false;
  const isMoved = change === "renamed" && bytes === oldBytes;
  return (
    !isMoved && (binary || oldBytes < LIMITS.largeFileBytes || bytes - oldBytes >= LIMITS.largeFileBytes)
  );
}

/** The flag that a file might have raised, had it been read. */
function codeIfUnread(file: ChangedFile): FlagCode {
  if (hasTests(file))
    return file.deletions > 0 || file.change === "renamed" ? "tests_removed" : "tests_skipped";
  return mayListDependencies(file.path) ? "dependencies_changed" : "check_changed";
}

const NAMED = 3;
const NAME_CHARS = 60;
const COMMAND_CHARS = 80;

/** The flags of one diff. */
export async function findFlags({
  changed,
  sized,
  read,
  check,
  readBase,
  mask,
  pause,
}: FlagFacts): Promise<DiffFlag[]> {
  const found: DiffFlag[] = [];
  const raise = (
    code: FlagCode,
    findings: Finding[],
    say: (names: string, count: number) => string,
    quote = "",
  ) => {
    if (findings.length === 0) return;
    const all = findings.map(({ name }) => name).filter(Boolean);
    const names = quote ? all : [...new Set(all)];
    // Masked before it is cut, so that no part of a secret is left.
    const shown = names.slice(0, NAMED).map((name) => quote + clip(oneLine(mask(name)), NAME_CHARS) + quote);
    const paths = [...new Set(findings.map(({ path }) => path))].slice(0, LIMITS.flagPaths);
    found.push({
      code,
      paths: paths.map((path) => neutralise(mask(path))),
      detail: say(nameSome(shown, names.length), names.length),
    });
  };
  const byPath = (files: { path: string }[]) => files.map(({ path }) => ({ path, name: path }));

  const { removed, successors, movedAway, idleMains, skipped, hollowed, focused } = await testChanges(
    read.filter(hasTests),
    pause,
  );
  raise("tests_removed", removed, (names, count) => `${plural(count, "test")} removed: ${names}`, '"');
  // A test that was retitled and rewritten at once counts as removed. Its new title lets a reader see that.
  raise("tests_removed", successors, (names) => `new in that place: ${names}`, '"');
  raise(
    "tests_removed",
    movedAway,
    (names, count) => `${plural(count, "test")} moved to where the runner may not look: ${names}`,
    '"',
  );
  raise("tests_skipped", idleMains, (names) => `No test of the package is run by TestMain in ${names}`);
  raise("tests_skipped", skipped, (names, count) => `${plural(count, "test")} skipped: ${names}`, '"');
  raise("tests_skipped", hollowed, (names) => `No assertion is left in ${names}`, '"');
  raise("tests_skipped", focused, (names) => `Other tests are skipped, to run only ${names}`, '"');
  const toCheck = await checkChanges(read, check, readBase);
  const runsNow = toCheck.length === 1 && toCheck[0]?.runs;
  const now = runsNow ? `, which now runs: ${clip(oneLine(mask(runsNow)), COMMAND_CHARS)}` : "";
  raise("check_changed", toCheck, (names) => `Changes ${names}${now}`);

  const ci = changed.filter((file) => isCiDefinition(file.path) || isCiDefinition(oldPathOf(file)));
  raise("ci_changed", byPath(ci), (names) => `Changes ${names}`);

  const wasRead = new Set(read.map(({ path }) => path));
  const unread = sized.filter((file) => needsText(file, check) && !wasRead.has(file.path));
  const unreadLocks = unread.flatMap(({ path }) => (isLockFile(path) ? { path, name: "" } : []));
  raise("dependencies_changed", [...dependencyChanges(read), ...unreadLocks], (names) =>
    names ? `Adds, removes or updates ${names}` : "Changes locked versions",
  );

  const large = sized.filter(isNewlyLarge).sort((one, other) => other.bytes - one.bytes);
  const megabytes = (large.reduce((sum, { bytes }) => sum + bytes, 0) / 1024 ** 2).toFixed(1);
  raise("large_file", byPath(large), (names) => `Adds ${megabytes} MB to git: ${names}`);

  return FLAG_CODES.flatMap((code) => {
    const unknown = unread.filter((file) => !isLockFile(file.path) && codeIfUnread(file) === code);
    raise(
      code,
      byPath(unknown),
      (names) => `Not ruled out, since the change is too large to read in ${names}`,
    );
    const flags = found.filter((flag) => flag.code === code);
    return flags.length ? joinFlags(code, flags) : [];
  });
}
