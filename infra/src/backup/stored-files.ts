import { createReadStream, existsSync, renameSync } from "node:fs";
import { readdir, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { attachedFolder, conversationsFolder, filesFolder } from "@lazy/engine/kernel/files/file-store";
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

async function listByTask(folder: string): Promise<Record<string, HashedFile[]>> {
  const files: Record<string, HashedFile[]> = {};
  for (const task of existsSync(folder) ? await readdir(folder) : [])
    if (task !== "tmp") files[task] = await listHashedFiles(join(folder, task));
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
    project.conversations = await listByTask(conversationsFolder({ dataDir }, project.id));
    project.attached = await listByTask(attachedFolder({ dataDir }, project.id));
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
