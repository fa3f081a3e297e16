import { createReadStream, existsSync, renameSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { resolve } from "node:path";
import { filesFolder } from "@lazy/engine/files/file-store";
import { listIn, pathIn, transferEach, verifying } from "@lazy/git/hashed-files";
import { Problem, reasonOf } from "../problem";
import { damaged } from "./archive";
import { type Manifest, ownFiles } from "./manifest";

type Project = Manifest["projects"][number];

function verify(
  dataDir: string,
  { id, files }: Project,
  fail: (path: string, cause: string) => Problem,
): Promise<void> {
  return transferEach(files, async (file) => {
    const path = pathIn(ownFiles(dataDir, id), file.oid);
    try {
      for await (const _ of verifying(file, createReadStream(path)));
    } catch (error) {
      throw fail(path, reasonOf(error));
    }
  });
}

/** A file is stored before any commit points to it, and never changes. So listing them late misses none, and needs no copy. */
export async function stageStoredFiles(
  { projects }: Manifest,
  dataDir: string,
  staging: string,
): Promise<void> {
  await symlink(resolve(filesFolder({ dataDir })), filesFolder({ dataDir: staging }));
  for (const project of projects) {
    project.files = await listIn(ownFiles(dataDir, project.id));
    await verify(
      dataDir,
      project,
      (path, cause) =>
        new Problem(
          `A stored file of ${project.name} is damaged: ${cause}. Check the disk. Then put ${path} back from an older backup, or delete it.`,
        ),
    );
  }
}

export async function checkStoredFiles({ projects }: Manifest, staging: string): Promise<void> {
  for (const project of projects)
    await verify(staging, project, (_, cause) =>
      damaged(`a stored file of ${project.name} has changed (${cause})`),
    );
}

export function moveStoredFiles(staging: string, dataDir: string): void {
  const staged = filesFolder({ dataDir: staging });
  if (existsSync(staged)) renameSync(staged, filesFolder({ dataDir }));
}
