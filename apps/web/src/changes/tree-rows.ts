import { fileName } from "@lazy/core/text/file-name";

export type TreeRow = {
  path: string;
  name: string;
  depth: number;
  /** The group that lists this file too, though the diff shows it under another. */
  alsoIn?: number;
} & ({ kind: "folder" } | { kind: "file"; index: number });

type Listed = { parts: string[]; index: number };

/**
 * The rows of a tree, in the order of its paths. A folder whose only entry is a folder shares a row with it.
 */
export function treeRows(paths: [index: number, path: string][], folded: Set<string>): TreeRow[] {
  function rowsOf(files: Listed[], level: number, depth: number): TreeRow[] {
    const entries = new Map<string, Listed[]>();
    for (const file of files) {
      // A file and a folder can have one name, if one has replaced the other.
      const key = `${file.parts[level]}${file.parts.length > level + 1 ? "/" : ""}`;
      const inside = entries.get(key) ?? [];
      inside.push(file);
      entries.set(key, inside);
    }
    return [...entries].flatMap(([name, inside]): TreeRow[] => {
      const { parts = [], index = 0 } = inside[0] ?? {};
      if (!name.endsWith("/")) return [{ kind: "file", path: parts.join("/"), name, depth, index }];
      let end = level + 1;
      while (inside.every((file) => file.parts.length > end + 1 && file.parts[end] === parts[end])) end++;
      const path = `${parts.slice(0, end).join("/")}/`;
      const row: TreeRow = { kind: "folder", path, name: parts.slice(level, end).join("/"), depth };
      return [row, ...(folded.has(path) ? [] : rowsOf(inside, end, depth + 1))];
    });
  }
  return rowsOf(
    paths.map(([index, path]) => ({ parts: path.split("/"), index })),
    0,
    0,
  );
}

/** A walkthrough's rows: each group as a folder, with its files in the author's order, then those that it shares. */
export function groupRows(
  groups: { title: string; start: number; also_changed?: string[] }[],
  paths: [index: number, path: string][],
  folded: Set<string>,
): TreeRow[] {
  const rows = paths.map(([index, path]) => ({
    kind: "file" as const,
    path,
    name: fileName(path),
    depth: 1,
    index,
  }));
  const byPath = new Map(rows.map((row) => [row.path, row]));
  return groups.flatMap(({ title, start, also_changed = [] }, at): TreeRow[] => {
    const end = groups[at + 1]?.start ?? Infinity;
    const own = rows.filter(({ index }) => index >= start && index < end);
    const shared = also_changed
      .flatMap((path) => byPath.get(path) ?? [])
      .map((row) => ({ ...row, alsoIn: at }));
    const files = [...own, ...shared];
    const path = `${at + 1}. ${title}`;
    return files.length
      ? [{ kind: "folder", path, name: title, depth: 0 }, ...(folded.has(path) ? [] : files)]
      : [];
  });
}
