import { createHash } from "node:crypto";
import type { CommonAssignment } from "../runner/assignment";
import type { Install } from "../runner/environment";
import { type ColdReason, cold, type SnapshotUse } from "./snapshot-use";

/** `digest` is of its bytes, or of what a link leads to. */
export type InstallFile = { path: string; mode: "file" | "executable" | "link"; digest: string };

/** All that an install can see. */
export type Ingredients = {
  install: Pick<Install, "command" | "generation">;
  /** Whatever tells one sandbox's programs from another's, such as its driver and image. */
  system: string[];
  /** In their order on PATH. */
  tools: string[];
  variables: CommonAssignment["variables"];
  hosts: string[];
  files: InstallFile[];
};

/** In the order in which they are blamed for a cold start. */
const PARTS = [
  "discarded",
  "command",
  "system",
  "tools",
  "variables",
  "hosts",
] as const satisfies ColdReason[];

/** The ingredients as digests, so that it can be stored. `key` is equal only for equal ingredients. */
export type Recipe = {
  key: string;
  generation: number;
  parts: Record<(typeof PARTS)[number], string>;
  files: [path: string, entry: string][];
};

const digestOf = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex");
const byFirst = <Row extends [string, ...unknown[]]>(rows: Row[]) =>
  rows.toSorted(([one], [other]) => (one < other ? -1 : 1));

export function recipeOf({ install, system, tools, variables, hosts, files }: Ingredients): Recipe {
  const parts = {
    discarded: digestOf(install.generation),
    command: digestOf(install.command),
    system: digestOf(system),
    tools: digestOf(tools),
    variables: digestOf(byFirst(variables.map(({ name, value, is_secret }) => [name, value, is_secret]))),
    hosts: digestOf(hosts.toSorted()),
  };
  const entries = byFirst(
    files.map(({ path, mode, digest }): [string, string] => [path, `${mode} ${digest}`]),
  );
  return { key: digestOf([parts, entries]), generation: install.generation, parts, files: entries };
}

/** Why the snapshot of `last` does not serve. Null stands for no earlier snapshot. */
export function whyCold(last: Recipe | null, wanted: Recipe): SnapshotUse {
  if (!last) return cold("first_use");
  if (last.key === wanted.key) return cold("evicted");
  const part = PARTS.find((name) => last.parts[name] !== wanted.parts[name]);
  if (part) return cold(part);
  const [before, after] = [new Map(last.files), new Map(wanted.files)];
  const paths = [...new Set([...before.keys(), ...after.keys()])];
  return cold("files", paths.filter((path) => before.get(path) !== after.get(path)).sort());
}
