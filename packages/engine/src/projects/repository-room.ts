import { LazyError } from "@lazy/core/errors";
import { repositoryBytes } from "@lazy/git/repository";
import type { Engine } from "../engine";
import { repoOf } from "./places";

const MB = 1024 ** 2;

/** How many more bytes the operator lets this repository take. Refuses if it is full. */
export async function requireRoom(engine: Engine, projectId: string): Promise<number> {
  const { repositoryMb } = engine.env;
  if (repositoryMb === null) return Infinity;
  const bytes = await repositoryBytes(repoOf(engine, projectId));
  if (bytes < repositoryMb * MB) return repositoryMb * MB - bytes;
  throw new LazyError(
    "over_limit",
    `The repository takes ${(bytes / MB).toFixed(1)} MB, and this install allows ${repositoryMb} MB. Ask the operator to raise LAZY_REPOSITORY_MB.`,
  );
}
