import { createReadStream, existsSync, renameSync } from "node:fs";
import { readdir, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import {
  attachedFolder,
  conversationsFolder,
  filesFolder,
  uploadsFolder,
} from "@lazy/engine/kernel/files/file-store";
import { type HashedFile, listHashedFiles, transferEach, verifyChunks } from "@lazy/git/hashed-files";
import { Problem, reasonOf } from "../problem";
import { damaged } from "./archive";
import { type Manifest, ownFiles, storedFilesOf } from "./manifest";

type Project = Manifest["projects"][number];

function verify(
  dataDir: string,
  project: Project,
  fail: (path: string, cause: string) => Problem,
): Promise<void> {
  return transferEach(storedFilesOf(dataDir, project), async ({ path, ...file }) => {
    try {
      for await (const _ of verifyChunks(file, createReadStream(path)));
    } catch (error) {
      throw fail(path, reasonOf(error));
    }
  });
}

async function listById(folder: string): Promise<Record<string, HashedFile[]>> {
  const files: Record<string, HashedFile[]> = {};
  for (const id of existsSync(folder) ? await readdir(folder) : [])
    if (id !== "tmp") files[id] = await listHashedFiles(join(folder, id));
  return files;
}

/**
 * A file is stored before any commit or row points to it, never changes, and is not removed during a backup.
 * So listing the files late misses none, and they need no copy.
 */
export async function stageStoredFiles(
  { projects }: Manifest,
  dataDir: string,
  staging: string,
): Promise<void> {
  await symlink(resolve(filesFolder({ dataDir })), filesFolder({ dataDir: staging }));
  for (const project of projects) {
    project.files = await listHashedFiles(ownFiles(dataDir, project.id));
    project.conversations = await listById(conversationsFolder({ dataDir }, project.id));
    project.attached = await listById(attachedFolder({ dataDir }, project.id));
    project.uploads = await listById(uploadsFolder({ dataDir }, project.id));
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
