import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { foldersAbove } from "@lazy/core/snapshots/path-set";
import type { InstallFile, Recipe } from "@lazy/core/snapshots/recipe";
import { makeSandboxFolder } from "@lazy/sandbox/folders";
import { measure } from "../disk/measure";
import { findAdded } from "./find-added";
import { surveyed } from "./is-intact";
import { type Stored, writeRecord } from "./records";
import { type Part, seal, treeOf } from "./store";
import { type Size, sumSizes, survey } from "./survey";

/**
 * The smallest parts are always copied, up to this much in all. An overlay refuses to rename a folder that has
 * anything of a layer in it, and in a workspace each package has a few links in its own `node_modules`.
 */
const COPIED_BYTES = 4 * 2 ** 20;
const weightOf = ({ entries, bytes }: Size) => bytes + entries * 2048;

async function moveToLayer(folder: string, part: Part): Promise<void> {
  const layer = join(folder, treeOf(part));
  for (const above of ["", ...foldersAbove(part.path)]) await makeSandboxFolder(join(layer, above));
  await rename(join(folder, part.area, part.path), join(layer, part.path));
}

/** Turns the folder of an install that succeeded into a snapshot. */
export async function keepSnapshot(folder: string, recipe: Recipe, inputs: InstallFile[]): Promise<Stored> {
  const { added, changedInputs } = await findAdded(folder, inputs);
  const sized = [];
  for (const { area, path } of added)
    sized.push({ area, path, size: await survey(join(folder, area, path)) });
  let room = COPIED_BYTES;
  const parts = sized
    .sort((one, other) => weightOf(one.size) - weightOf(other.size))
    .map(({ size, ...part }) => {
      room -= weightOf(size);
      return { ...part, isLayer: room < 0 };
    });
  await mkdir(join(folder, "layers"));
  for (const part of parts) if (part.isLayer) await moveToLayer(folder, part);

  const size = sumSizes(sized.map((one) => one.size));
  const record = { id: basename(folder), recipe, parts, size, changedInputs };
  // The record goes first, because a discard finds a snapshot by it.
  await writeRecord(dirname(folder), record);
  await seal(folder, await measure(folder));
  surveyed.add(record.id);
  return { ...record, folder };
}
