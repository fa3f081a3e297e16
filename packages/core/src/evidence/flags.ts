import { LIMITS } from "../limits";
import { clip, neutralise, oneLine } from "../text/harmless";
import { nameSome } from "../text/name-some";

/** In the order that they are shown, the serious ones first. */
export const FLAG_CODES = [
  "tests_removed",
  "tests_skipped",
  "check_changed",
  "ci_changed",
  "dependencies_changed",
  "large_file",
] as const;
export type FlagCode = (typeof FLAG_CODES)[number];

export const FLAG_NAMES: Record<FlagCode, string> = {
  tests_removed: "Tests removed",
  tests_skipped: "Tests skipped",
  check_changed: "Check changed",
  ci_changed: "CI changed",
  dependencies_changed: "Dependencies changed",
  large_file: "Large file",
};

/** A serious flag means that a passing check may prove less than it did. The others are routine. */
export function isSeriousFlag(code: FlagCode): boolean {
  return code !== "dependencies_changed" && code !== "large_file";
}

/** What the rules found in one diff. */
export type DiffFlag = { code: FlagCode; paths: string[]; detail: string };

export type Flag = DiffFlag & {
  /** The codes of the accepted subtasks that raised it, in the order that they landed. */
  children: string[];
};

/** The flags that a subtask had when an accept landed it in its parent. */
export type ChildFlags = { accept: string; child: string; flags: DiffFlag[] };

const DETAIL_CHARS = 199;

/** One flag from several findings of the same code. */
export function joinFlags(code: FlagCode, found: Omit<DiffFlag, "code">[]): DiffFlag {
  return {
    code,
    paths: [...new Set(found.flatMap(({ paths }) => paths))].slice(0, LIMITS.flagPaths),
    detail: clip([...new Set(found.map(({ detail }) => detail))].join("; "), DETAIL_CHARS),
  };
}

/** A parent keeps its children's flags, because its own diff hides a test that one adds and another deletes. */
export function mergeFlags(own: DiffFlag[], landed: ChildFlags[]): Flag[] {
  return FLAG_CODES.flatMap((code) => {
    const raised = landed.flatMap(({ child, flags }) =>
      flags.filter((flag) => flag.code === code).map((flag) => ({ ...flag, child })),
    );
    const net = own.filter((flag) => flag.code === code);
    const covered = new Set(net.flatMap(({ paths }) => paths));
    const found = [...net, ...raised.filter(({ paths }) => !paths.every((path) => covered.has(path)))];
    if (found.length === 0) return [];
    return { ...joinFlags(code, found), children: [...new Set(raised.map(({ child }) => child))] };
  });
}

/** The flags that name any of these files, under its new path or its old. */
export function flagsOfFiles(flags: Flag[], files: { path: string; old_path: string | null }[]): Flag[] {
  const paths = new Set(files.flatMap(({ path, old_path }) => [path, old_path ?? path].map(neutralise)));
  return flags.filter((flag) => flag.paths.some((path) => paths.has(path)));
}

export function describeFlag({ code, detail, paths, children }: Flag): string {
  const unnamed = paths.filter((path) => !detail.includes(path));
  const where = [
    unnamed.length ? `in ${nameSome(unnamed, unnamed.length, 3)}` : [],
    children.length ? `by ${nameSome(children)}` : [],
  ].flat();
  return oneLine(`${FLAG_NAMES[code]}: ${detail}${where.length ? ` (${where.join("; ")})` : ""}`);
}
