import { namePaths } from "@lazy/core/changes/lfs-missing";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { type Chunks, hashedFilePath, transferEach } from "@lazy/git/hashed-files";
import { findPointers, type Pointer } from "@lazy/git/lfs";
import { type Box, streamOutput } from "../box";
import type { LfsServer } from "./lfs-server";

/** Prints the number of each line `NUMBER SIZE PATH` that names a file of that size. */
const FIND_SIZED = `while read -r number size path; do
  [ -f "./$path" ] && [ $(wc -c < "./$path") = "$size" ] && echo "$number"
done; exit 0`;

/** Gives the server the objects that these commits of the checkpoint point to. */
export type SendObjects = (checkpoint: string, commits: string[]) => Promise<void>;

/**
 * `onServer` holds commits whose objects are not the task's to send. A pointer whose content the worktree
 * lacks is saved all the same, and looked for again at each save: the accept refuses it.
 */
export function createUploads(box: Box, server: LfsServer, onServer: string[]): SendObjects {
  const seen = new Set(onServer);
  let pending: Pointer[] = [];

  /** False if the file's bytes are not the object's. */
  async function uploadFrom(path: string, pointer: Pointer): Promise<boolean> {
    const tries: ReturnType<typeof streamOutput>[] = [];
    function read(): Chunks {
      const output = streamOutput(box, ["cat", `./${path}`]);
      tries.push(output);
      return output.bytes;
    }
    try {
      await server.upload(pointer, read).finally(() => tries.map(({ bytes }) => bytes.destroy()));
      return true;
    } catch (error) {
      if (!isLazyError(error, "invalid")) throw error;
      // Bytes that fell short because the reading failed must fail the save, or the only copy could be lost.
      await tries.at(-1)?.reading;
      return false;
    }
  }

  /** Finds each object in git-lfs's store or as the checked-out file, since the agent may have emptied the store. */
  async function locate(pointers: Pointer[]): Promise<Map<string, string[]>> {
    const places = pointers.flatMap((pointer) => [
      { ...pointer, path: hashedFilePath(".git/lfs/objects", pointer.oid) },
      pointer,
    ]);
    const stdin = places.map(({ size, path }, at) => `${at} ${size} ${path}\n`).join("");
    const found = new Set((await box.exec(["sh", "-c", FIND_SIZED], { stdin })).output.split("\n"));
    const paths = new Map<string, string[]>();
    for (const { oid, path } of places.filter((_, at) => found.has(String(at))))
      paths.set(oid, [...(paths.get(oid) ?? []), path]);
    return paths;
  }

  return async (checkpoint, commits) => {
    const fresh = commits.filter((commit) => !seen.has(commit));
    const pointers = [...pending, ...(fresh.length ? await findPointers(checkpoint, fresh, [...seen]) : [])];
    const byId = new Map(pointers.map((pointer) => [pointer.oid, pointer]));
    const answers = new Map(
      (await server.batch("upload", [...byId.values()])).map((answer) => [answer.oid, answer]),
    );
    const lacking = [...byId.values()].filter(
      ({ oid }) => answers.get(oid)?.actions || answers.get(oid)?.error,
    );
    const paths = lacking.length ? await locate(lacking) : new Map<string, string[]>();
    const unsent: Pointer[] = [];
    await transferEach(lacking, async (pointer) => {
      const refusal = paths.has(pointer.oid) && answers.get(pointer.oid)?.error;
      if (refusal)
        throw new LazyError("over_limit", `${namePaths([pointer.path])} cannot be saved. ${refusal.message}`);
      for (const path of paths.get(pointer.oid) ?? []) if (await uploadFrom(path, pointer)) return;
      unsent.push(pointer);
    });
    pending = unsent;
    for (const commit of fresh) seen.add(commit);
  };
}
