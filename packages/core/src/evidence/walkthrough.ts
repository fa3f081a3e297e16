import { z } from "zod";
import { LIMITS } from "../limits";
import { clip, neutralise, oneLine } from "../text/harmless";

export const OTHER_CHANGES = "Other changes";

export type WalkthroughGroup = {
  title: string;
  /** The agent's words. Empty for the files that it left out. */
  summary: string;
  /** Each changed file is in exactly one group. */
  paths: string[];
  /** In a cluster: the child's code, and the files that it changed too but that are in a sibling's group. */
  task?: string;
  also_changed?: string[];
};

const PATH_CHARS = 4096;

/** Long texts are cut, since a fault in the walkthrough is no reason to refuse finished work. */
const cutLine = (max: number) => z.string().overwrite((text) => clip(oneLine(text), max));

export const walkthroughInput = z
  .array(
    z.object({
      title: cutLine(LIMITS.nameChars),
      summary: cutLine(LIMITS.groupSummaryChars)
        .default("")
        .describe("One sentence: what changed here, and why."),
      paths: z
        .array(z.string().overwrite((path) => neutralise(path.slice(0, PATH_CHARS))))
        .describe("Files or folders, from the repository's root."),
    }),
  )
  .max(LIMITS.walkthroughGroups, `the limit is ${LIMITS.walkthroughGroups} groups; join some`)
  .refine(
    (groups) =>
      groups.reduce((sum, { paths }) => sum + paths.join().length, 0) <= LIMITS.walkthroughPathChars,
    `the limit is ${LIMITS.walkthroughPathChars} characters of paths; name folders instead of their files`,
  );

export type WrittenGroup = z.infer<typeof walkthroughInput>[number];

type File = { path: string; old_path: string | null };

/** What a path may mean, the literal meaning first. The empty path is the root folder. */
function spellings(path: string): string[] {
  const parts = path
    .trim()
    .split(/[/\\]/)
    .filter((part) => part !== "" && part !== ".");
  if (/^\*\*?$/.test(parts.at(-1) ?? "")) parts.pop();
  // An absolute path begins with the worktree, which is /workspace in a sandbox and anywhere on a connector.
  const starts = /^\s*\//.test(path) ? [...parts.keys()].slice(0, 20) : [];
  return path.trim() ? [path, parts.join("/"), ...starts.map((start) => parts.slice(start).join("/"))] : [];
}

/** The names that select a file, the most exact first. */
function namesOf({ path, old_path }: File): string[] {
  const folders = (name: string) =>
    [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)).reverse();
  return [path, ...(old_path ? [old_path] : []), ...folders(path), ...folders(old_path ?? ""), ""].map(
    neutralise,
  );
}

function withRest(groups: WalkthroughGroup[], files: File[]): WalkthroughGroup[] {
  const placed = new Set(groups.flatMap(({ paths }) => paths));
  const paths = files.map(({ path }) => path).filter((path) => !placed.has(path));
  return paths.length ? [...groups, { title: OTHER_CHANGES, summary: "", paths }] : groups;
}

const isOther = (title: string) => title.toLowerCase().replace(/\P{L}/gu, "") === "otherchanges";

/**
 * Lays an author's groups over the diff. A file goes to the group that names it most exactly, and among equals
 * to the first. `unmatched` are the paths that select no changed file.
 */
export function resolveWalkthrough(
  written: WrittenGroup[],
  files: File[],
): { groups: WalkthroughGroup[]; unmatched: string[] } {
  if (written.length === 0) return { groups: [], unmatched: [] };
  const named = files.map((file) => ({ path: file.path, names: namesOf(file) }));
  const known = new Set(named.flatMap(({ names }) => names));
  const selected = new Map<string, string[]>();
  const unmatched: string[] = [];
  const lists = written.map(({ paths }) =>
    paths.map((path) => {
      const name = spellings(path).find((one) => known.has(one));
      const list: string[] = [];
      if (name === undefined) unmatched.push(path);
      else if (!selected.has(name)) selected.set(name, list);
      return list;
    }),
  );
  for (const { path, names } of named)
    names
      .map((name) => selected.get(name))
      .find(Boolean)
      ?.push(path);
  const groups = written
    .map(({ title, summary }, at) => ({
      title: title || `Part ${at + 1}`,
      summary,
      paths: lists[at]?.flat() ?? [],
    }))
    // Only Lazy's own group has that title, so that a reader can trust it to hold the rest.
    .filter(({ title, paths }) => paths.length > 0 && !isOther(title));
  return { groups: withRest(groups, files), unmatched };
}

/** An accepted child, with the lines that it changed in each file. */
export type ChildWork = { code: string; goal: string; words: string; lines: Map<string, number> };

/** A cluster's groups. A file that several children changed goes to the one that changed most of its lines. */
export function walkthroughOfChildren(children: ChildWork[], files: File[]): WalkthroughGroup[] {
  const groups = children.map(({ code, goal, words }) => ({
    title: goal,
    summary: clip(oneLine(firstParagraph(words)), LIMITS.groupSummaryChars),
    paths: [] as string[],
    task: code,
    also_changed: [] as string[],
  }));
  const authors = new Map<string, { at: number; count: number }[]>();
  for (const [at, { lines }] of children.entries())
    for (const [path, count] of lines) {
      const list = authors.get(path) ?? [];
      list.push({ at, count });
      authors.set(path, list);
    }
  for (const { path, old_path } of files) {
    const all = [...(authors.get(path) ?? []), ...(authors.get(old_path ?? "") ?? [])];
    const [most, ...others] = new Set(all.sort((one, other) => other.count - one.count).map(({ at }) => at));
    groups[most ?? -1]?.paths.push(path);
    for (const at of others) groups[at]?.also_changed.push(path);
  }
  return withRest(groups, files);
}

/** A report often opens with a heading. */
function firstParagraph(report: string): string {
  return (
    report
      .replace(/^#+ .*/gm, "")
      .trim()
      .split("\n\n", 1)[0] ?? ""
  );
}

/** The groups with their files from a list, which may be of a part of the work or of a later head. None is left out. */
export function withFiles<Some extends File>(
  groups: WalkthroughGroup[],
  files: Some[],
): (WalkthroughGroup & { files: Some[] })[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const written = groups.filter(({ title, task }) => task !== undefined || title !== OTHER_CHANGES);
  return withRest(written, files).map((group) => ({
    ...group,
    files: group.paths.flatMap((path) => byPath.get(path) ?? []),
  }));
}
