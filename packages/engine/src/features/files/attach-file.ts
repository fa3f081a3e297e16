import { posix } from "node:path";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { WantedFile } from "@lazy/core/runner/wanted-file";
import { plainName } from "@lazy/core/text/file-name";
import { lineInput } from "@lazy/core/text/inputs";
import { createMask } from "@lazy/core/text/mask";
import { describeSize } from "@lazy/core/text/size";
import type { Transaction } from "@lazy/db/client";
import type { Chunks } from "@lazy/git/hashed-files";
import { z } from "zod";
import { readUncommitted } from "../../branches/file-freshness";
import { actOnOwn, type Receipt } from "../../kernel/access/act";
import type { TurnCaller } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { kindOf } from "../../kernel/files/content-type";
import { attachedFolder } from "../../kernel/files/file-store";
import { receiveFile } from "../../kernel/files/receive-file";
import { requireRoom } from "../../kernel/files/repository-room";
import { sweepAttached } from "../../kernel/files/sweep-attached";
import { projectSecrets } from "../../kernel/project-variables";
import { signalTask, topics } from "../../kernel/topics";
import { ancestorsOf } from "../../lifecycle/family";

export const attachInput = z.object({
  path: z
    .string()
    .min(1, "this cannot be empty")
    .max(4096)
    .refine((path) => !path.includes("\0"), "a path cannot hold a NUL")
    .describe("A file in the worktree or the temporary folder. Variables are not expanded."),
  caption: lineInput(LIMITS.captionChars).describe("What the file shows, in a sentence."),
});

export type AttachReceipt = Receipt & { name?: string; kind?: string; bytes?: number; replaced?: boolean };

function nameOf(path: string): string {
  const name = plainName(posix.basename(path));
  if (/^\.{0,2}$/.test(name))
    throw new LazyError("invalid", "path: this names no file. Give one file's path.");
  if (Buffer.byteLength(name) > LIMITS.fileNameBytes)
    throw new LazyError("invalid", `path: a file's name may take ${LIMITS.fileNameBytes} bytes. Rename it.`);
  return name;
}

/** An author and a separate reviewer cannot replace each other's files. */
const sameFile = ({ task, turn }: TurnCaller, name: string) => ({
  taskId: task.id,
  byReviewer: turn.kind === "review",
  name,
});

async function assertCount(db: Transaction, caller: TurnCaller, name: string): Promise<void> {
  const others = await db.attachedFile.count({
    where: { taskId: caller.task.id, NOT: sameFile(caller, name) },
  });
  if (others >= LIMITS.attachedFiles)
    throw new LazyError(
      "over_limit",
      `A task may have ${LIMITS.attachedFiles} attached files. Use an earlier file's name to replace that file.`,
    );
}

/** All that can be refused before a byte is sent. */
async function admitFile(
  engine: Engine,
  caller: TurnCaller,
  { path, caption }: z.infer<typeof attachInput>,
): Promise<WantedFile> {
  if (caller.turn.kind !== "work" && caller.turn.kind !== "review")
    throw new LazyError("forbidden", "Files can be attached only in a work turn or a review.");
  const name = nameOf(path);
  await assertCount(engine.db, caller, name);
  const room = await requireRoom(engine, caller.task.projectId);
  const limit =
    room < LIMITS.attachedFileBytes
      ? `the project has room for ${describeSize(room)}. Attach less, or say in your report that the operator must raise LAZY_REPOSITORY_MB or LAZY_TEAM_DISK_MB.`
      : `the limit is ${describeSize(LIMITS.attachedFileBytes)}. Attach the part that matters, such as the end of a log or a shorter recording.`;
  return { name, caption, max_bytes: Math.min(room, LIMITS.attachedFileBytes), limit };
}

/** The first try of `lazy_attach`. The agent sees its message only if the gateway sent no file. */
export async function askForFile(
  engine: Engine,
  caller: TurnCaller,
  input: z.infer<typeof attachInput>,
): Promise<AttachReceipt> {
  throw new LazyError(
    "invalid",
    "The file was not sent. Call lazy_attach by itself, not in a batch. If this repeats, say in your report that the worker or connector needs an upgrade.",
    { wanted_file: await admitFile(engine, caller, input) },
  );
}

/** Stores the gateway's upload, and ties it to the worktree as the gateway has just saved it. */
export async function attachFile(
  engine: Engine,
  caller: TurnCaller,
  { chunks, bytes, ...input }: z.infer<typeof attachInput> & { chunks: Chunks; bytes: number },
): Promise<AttachReceipt> {
  const { id: taskId, projectId } = caller.task;
  const secrets = await projectSecrets(engine, projectId);
  const masked = createMask(secrets.map(({ value }) => value)).deep(input);
  const { name, caption, max_bytes, limit } = await admitFile(engine, caller, masked);
  if (bytes > max_bytes)
    throw new LazyError("over_limit", `The file is ${describeSize(bytes)}, and ${limit}`);
  const branch = await engine.db.branch.findUniqueOrThrow({ where: { taskId } });
  const { any: uncommitted, ...changes } = await readUncommitted(engine, branch, name);

  const folder = attachedFolder(engine.env, projectId, taskId);
  const receipt = await receiveFile(folder, { chunks, bytes, secrets }, ({ oid, size, contentType, keep }) =>
    actOnOwn(engine, caller, async (change, task) => {
      const { tx, now } = change;
      await assertCount(tx, caller, name);
      const { count } = await tx.attachedFile.deleteMany({ where: sameFile(caller, name) });
      const content = { oid, bytes: size, contentType };
      const origin = { turn: caller.turn.sequence, head: branch.head, uncommitted, ...changes };
      await tx.attachedFile.create({
        data: { ...sameFile(caller, name), caption, ...content, ...origin, createdAt: now },
        select: { id: true },
      });
      await keep();
      signalTask(change, task);
      change.signal(...(await ancestorsOf(tx, task)).map(({ id }) => topics.children(id)));
      return { name, kind: kindOf(contentType), bytes: size, replaced: count > 0 };
    }),
  );
  // What a backup or a crash leaves behind is swept when the turn has ended.
  if (receipt.replaced) await sweepAttached(engine, caller.task);
  return receipt;
}
