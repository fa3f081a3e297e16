import { join } from "node:path";
import {
  attachedFolder,
  conversationsFolder,
  shelfFolder,
  uploadsFolder,
} from "@lazy/engine/kernel/files/file-store";
import { type HashedFile, hashedFilePath } from "@lazy/git/hashed-files";
import { z } from "zod";

/**
 * Raise this when an older version of Lazy could no longer read the archive.
 * Every older format stays readable.
 */
export const FORMAT = 5;

export const MANIFEST_FILE = "manifest.json";
export const KEY_FILE = "secret-key";
export const ARCHIVED_FILE =
  /^(manifest\.json|secret-key|tables\/\w+\.tsv|repos\/[\da-f-]+\.pack|files\/[\da-f-]+\/(own|(conversations|attached|uploads)\/[\da-f-]+)(\/[\da-f]+){3})$/;

export const tableFile = (name: string): string => `tables/${name}.tsv`;
export const packFile = (projectId: string): string => `repos/${projectId}.pack`;
/** The folder of a project's own files. An archive has the same layout as the data folder. */
export const ownFiles = (dataDir: string, projectId: string): string =>
  shelfFolder({ dataDir }, projectId, "own");

const files = z.array(z.object({ oid: z.hash("sha256"), size: z.int() }));
const name = z.string().regex(/^\w+$/);

export const manifestSchema = z.object({
  format: z.int().min(1).max(FORMAT),
  takenAt: z.iso.datetime(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })),
  tables: z.array(z.object({ name, columns: z.array(name), rows: z.int() })),
  sequences: z.array(z.object({ name, value: z.string() })),
  projects: z.array(
    z.object({
      id: z.uuid(),
      name: z.string(),
      head: z.string(),
      refs: z.record(z.string(), z.string()),
      /** The files in the project's store that only Lazy has. */
      files: files.default([]),
      /** The pieces of the project's conversations, by task. */
      conversations: z.record(z.uuid(), files).optional(),
      /** The attached files, by task. */
      attached: z.record(z.uuid(), files).optional(),
      /** What people have uploaded, by upload. */
      uploads: z.record(z.uuid(), files).optional(),
    }),
  ),
  /** One of the stored secrets, for testing a key. Null if there are none. */
  sealedSample: z.object({ sealed: z.string(), owner: z.string() }).nullable(),
  holdsKey: z.boolean(),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function storedFilesOf(
  dataDir: string,
  { id, files, conversations = {}, attached = {}, uploads = {} }: Manifest["projects"][number],
): (HashedFile & { path: string })[] {
  const within = (folder: string, held: HashedFile[]) =>
    held.map((file) => ({ ...file, path: hashedFilePath(folder, file.oid) }));
  return [
    ...within(ownFiles(dataDir, id), files),
    ...Object.entries(conversations).flatMap(([task, pieces]) =>
      within(join(conversationsFolder({ dataDir }, id), task), pieces),
    ),
    ...Object.entries(attached).flatMap(([task, held]) =>
      within(attachedFolder({ dataDir }, id, task), held),
    ),
    ...Object.entries(uploads).flatMap(([upload, held]) =>
      within(uploadsFolder({ dataDir }, id, upload), held),
    ),
  ];
}

/** The archive's files, the manifest first. */
export function filesOf({ holdsKey, tables, projects }: Manifest): string[] {
  return [
    MANIFEST_FILE,
    ...(holdsKey ? [KEY_FILE] : []),
    ...tables.map((table) => tableFile(table.name)),
    ...projects.map(({ id }) => packFile(id)),
    ...projects.flatMap((project) => storedFilesOf("", project).map(({ path }) => path)),
  ];
}

export function summaryOf({ projects, tables, takenAt }: Manifest): string {
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const tasks = tables.find((table) => table.name === "Task")?.rows ?? 0;
  const time = takenAt.slice(0, 19).replace("T", " ");
  return `${count(projects.length, "project")} and ${count(tasks, "task")}, as of ${time} UTC`;
}
