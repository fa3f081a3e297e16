import { type Finding, oldPathOf, type ReadFile } from "../diff-file";
import { hasIdleMain } from "./go";
import { type FileTests, matchTests, successorsOf } from "./match-tests";
import { isMovedAway } from "./moves";
import { isStranded, readTests, type TestCase } from "./read-tests";
import { moduleOf, modulesNamedIn } from "./rust";

const neverRuns = ({ skips }: TestCase) => skips.some(({ when, isFocus }) => when.length === 0 && !isFocus);
const isFocused = ({ skips }: TestCase) => skips.some(({ isFocus }) => isFocus);

/** A test has gained a guard, or one of its guards a further condition. A reworded guard is neither. */
function isMoreGuarded(old: TestCase, now: TestCase): boolean {
  const [before, after] = [old, now].map(({ skips }) => new Set(skips.flatMap(({ when }) => when)));
  if (!before || !after || after.size <= before.size) return false;
  return now.skips.length > old.skips.length || [...before].every((word) => after.has(word));
}

const IDLE_CALL =
  /^(print\w*|eprintln|log|Logf?|Print\w*|dbg|debug|info|warn|to[A-Z]\w*|assert\w*|expect|ok|True|Ok)$/;

/** A test that calls something new may have moved its assertions there. */
function hasLostAssertions(old: TestCase, now: TestCase): boolean {
  const callsMore = [...now.calls].some((name) => !old.calls.has(name) && !IDLE_CALL.test(name));
  return old.assertions > 0 && now.assertions === 0 && !callsMore;
}

/** The tests that a change removes, skips, leaves with no assertion, or makes the only ones to run. */
export async function testChanges(
  files: ReadFile[],
  pause: () => Promise<void>,
): Promise<
  Record<"removed" | "successors" | "movedAway" | "idleMains" | "skipped" | "hollowed" | "focused", Finding[]>
> {
  const tests: FileTests[] = [];
  const rust = files.filter(({ path }) => path.endsWith(".rs"));
  const oldModules = modulesNamedIn(rust.map(({ before }) => before));
  const modules = modulesNamedIn(rust.map(({ after }) => after));
  for (const file of files) {
    const oldPath = oldPathOf(file);
    const [before, after] = [readTests(oldPath, file.before), readTests(file.path, file.after)];
    const isLost =
      after.length > 0 &&
      file.change !== "modified" &&
      isStranded(file.path, modules) &&
      !(file.change === "renamed" && isStranded(oldPath, oldModules));
    tests.push({ before, after: isLost ? [] : after });
    await pause();
  }
  const matches = matchTests(tests);
  const origins = new Map([...matches].toReversed().map(([old, now]) => [now, old]));

  // A Rust module of tests that goes with its file is judged by that file's tests.
  const goneModules = new Set(
    files
      .filter(({ change }) => change === "deleted" || change === "renamed")
      .map((file) => `mod ${moduleOf(oldPathOf(file))}`),
  );
  const isRemoved = (test: TestCase) => !matches.has(test) && !neverRuns(test) && !goneModules.has(test.name);
  const isSkipped = (now: TestCase) => {
    const old = origins.get(now);
    // A new test may guard itself, by platform for example, as long as it runs somewhere.
    return old ? !neverRuns(old) && (neverRuns(now) || isMoreGuarded(old, now)) : neverRuns(now);
  };
  const isHollowed = (now: TestCase) => {
    const old = origins.get(now);
    return old?.name === now.name && !neverRuns(old) && !isSkipped(now) && hasLostAssertions(old, now);
  };
  const isNewlyFocused = (now: TestCase) => {
    const old = origins.get(now);
    return isFocused(now) && !(old && isFocused(old));
  };
  const found = (side: "before" | "after", rule: (test: TestCase) => boolean) =>
    tests.flatMap((file) => file[side]).filter((test) => rule(test) && !(test.parent && rule(test.parent)));
  const removed = found("before", isRemoved);
  const successors = successorsOf(tests, matches);
  return {
    removed,
    successors: removed.flatMap((test) => successors.get(test) ?? []),
    movedAway: found(
      "after",
      (now) => !neverRuns(now) && isMovedAway(origins.get(now)?.path ?? now.path, now.path),
    ),
    idleMains: files
      .filter((file) => hasIdleMain(file.path, file.after) && !hasIdleMain(oldPathOf(file), file.before))
      .map(({ path }) => ({ path, name: path })),
    skipped: found("after", isSkipped),
    hollowed: found("after", isHollowed),
    focused: found("after", isNewlyFocused),
  };
}
