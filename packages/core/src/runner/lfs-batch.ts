import { z } from "zod";
import type { LfsObject } from "../changes/lfs-pointer";
import { LIMITS } from "../limits";

// Git LFS's batch API, which Lazy serves to people, runners and sandboxes, and asks of origins.

export const LFS_MEDIA_TYPE = "application/vnd.git-lfs+json";

/** A request or an answer. Signed links make an answer's entries long. */
export const BATCH_BYTES = LIMITS.lfsObjectsPerBatch * 8192;

const objectSchema = z.object({
  oid: z.string().regex(/^[0-9a-f]{64}$/, "an object's id is a SHA-256"),
  size: z.int().nonnegative(),
});

export const batchRequestSchema = z.object({
  operation: z.enum(["download", "upload"]),
  transfers: z
    .array(z.string())
    .refine((names) => names.includes("basic"), "Lazy offers only basic transfers")
    .nullish(),
  hash_algo: z.literal("sha256", "Lazy knows only sha256").nullish(),
  objects: z
    .array(objectSchema)
    .max(LIMITS.lfsObjectsPerBatch, `ask for at most ${LIMITS.lfsObjectsPerBatch} objects at once`),
});
export type Operation = z.infer<typeof batchRequestSchema>["operation"];

export const linkSchema = z.object({
  href: z.string(),
  header: z.record(z.string(), z.string()).nullish(),
});
export type Link = z.infer<typeof linkSchema>;

const faultSchema = z.object({ code: z.number(), message: z.string() });
/** Why one object cannot be had or taken. `code` is an HTTP status. */
export type Fault = z.infer<typeof faultSchema>;

const answerSchema = z.object({
  oid: z.string(),
  size: z.number().optional(),
  authenticated: z.boolean().nullish(),
  actions: z
    .object({ download: linkSchema.nullish(), upload: linkSchema.nullish(), verify: linkSchema.nullish() })
    .nullish(),
  error: faultSchema.nullish(),
});
export type ObjectAnswer = z.infer<typeof answerSchema>;

export const batchAnswerSchema = z.object({ objects: z.array(answerSchema) });

/** Where Lazy takes and gives an object, below an LFS endpoint. */
export function objectPath({ oid, size }: LfsObject): string {
  return `objects/${oid}/${size}`;
}

export function parseObjectPath(path: string): LfsObject | null {
  const [, oid, size] = /^objects\/([0-9a-f]{64})\/(\d{1,15})$/.exec(path) ?? [];
  return oid ? { oid, size: Number(size) } : null;
}

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
