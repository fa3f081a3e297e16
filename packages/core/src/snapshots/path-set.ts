/** The folders that a path lies in, from the top down. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export type PathSet = {
  has(path: string): boolean;
  /** Some of the paths lie in this folder. */
  isFolder(path: string): boolean;
  /** It is one of the paths, or lies in one. */
  covers(path: string): boolean;
  /** It is one of the paths, or a folder that some lie in. */
  reaches(path: string): boolean;
};

export function createPathSet(paths: string[]): PathSet {
  const all = new Set(paths);
  const parents = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  const folders = new Set([...parents].flatMap(foldersAbove));
  return {
    has: (path) => all.has(path),
    isFolder: (path) => folders.has(path),
    covers: (path) => all.has(path) || foldersAbove(path).some((folder) => all.has(folder)),
    reaches: (path) => all.has(path) || folders.has(path),
  };
}
