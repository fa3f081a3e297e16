import { readToml } from "../settings/edit-toml";
import type { Table } from "../settings/tables";

/**
 * How to find tests that file names do not reveal: for each kind, the files to search and a POSIX pattern.
 */
export const TEST_MARKERS = {
  rust: { files: "*.rs", pattern: "#\\[([a-z_]+::)?test|^[[:space:]]*//[/!] *```" },
  unittest: { files: "*.py", pattern: "^class .*TestCase\\)" },
  pytest: { files: "*.py", pattern: "^(import pytest|from pytest |(async )?def test)" },
};

export type Marker = keyof typeof TEST_MARKERS;

/** What the rules know of a commit. */
export type Repository = {
  paths: string[];
  /** The contents of `filesToRead`. A large file is truncated. */
  texts: Map<string, string>;
  /** The files in which each marker was found. */
  marked: Record<Marker, string[]>;
};

/** One folder of a repository. Every path that it takes or gives is relative to it. */
export type Folder = {
  paths: string[];
  has(path: string): boolean;
  text(path: string): string | undefined;
  toml(path: string): Table;
  marked(marker: Marker): string[];
  /** The path from the repository's root, for messages. */
  name(path: string): string;
};

export type ProposedTool = { name: string; version: string; from: string };

export type Step = { command: string; from: string };

/** What one ecosystem proposes for one folder. */
export type Proposal = {
  tools: ProposedTool[];
  /** Runs with no sources and no .git. */
  install?: Step;
  /** The files, and the folders with a final slash, that `install` reads. */
  inputs?: string[];
  setup?: Step;
  check?: Step;
  /** What could not be proposed, and why. */
  notes?: string[];
};

/** How a folder's packages get installed. `whyNot` says what keeps them out of `install`. */
export type Stages = { install?: string; inputs?: string[]; setup?: string; whyNot?: string };

export function proposeStages(
  { install, inputs, setup, whyNot }: Stages,
  from: string,
): Pick<Proposal, "install" | "inputs" | "setup"> & { notes: string[] } {
  return {
    ...(install && { install: { command: install, from }, inputs }),
    ...(setup && { setup: { command: setup, from } }),
    notes: whyNot ? [`The packages of ${from} are left to setup, because ${whyNot}.`] : [],
  };
}

export type Ecosystem = {
  /** A folder with one of these files is a project of this ecosystem. */
  manifests: string[];
  /** The paths of the other files that `propose` reads. */
  reads?: RegExp;
  propose(folder: Folder): Proposal;
};

/** `prefix` is empty, or ends in a slash. */
export function folderOf({ paths, texts, marked }: Repository, prefix: string): Folder {
  const inside = (all: string[]) =>
    all.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const own = inside(paths);
  const known = new Set(own);
  return {
    paths: own,
    has: (path) => known.has(path),
    text: (path) => texts.get(prefix + path),
    toml: (path) => readToml(texts.get(prefix + path) ?? "") ?? {},
    marked: (marker) => inside(marked[marker]),
    name: (path) => prefix + path,
  };
}

/** Where a path that is written in `file` leads. Null if that is outside the folder. */
export function resolveFrom(file: string, path: string): string | null {
  if (/^[/~]/.test(path)) return null;
  const parts = file.split("/").slice(0, -1);
  for (const part of path.split("/")) {
    if (part === ".." && parts.pop() === undefined) return null;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

/** Quotes one word of a shell command. */
export function quote(word: string): string {
  return /^[\w./@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
