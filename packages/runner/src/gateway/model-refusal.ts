import type { IncomingHttpHeaders } from "node:http";
import { parseJson } from "@lazy/core/text/parse-json";
import { z } from "zod";

/** How much of an error is read. */
export const ERROR_BODY_BYTES = 64 * 1024;

const text = z.string().optional().catch(undefined);
const seconds = z.number().optional().catch(undefined);
const errorSchema = z.object({
  message: text,
  type: text,
  code: text,
  resets_at: seconds,
  resets_in_seconds: seconds,
});

/** Ollama may give just the words under `error`, and vLLM the fields with nothing around them. */
const refusalSchema = z.union([
  z.object({ error: errorSchema }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => errorSchema.parse({ message: error })),
  errorSchema,
]);

/** A provider's error. One that came inside a stream has the status 200. */
export type Refusal = z.infer<typeof errorSchema> & {
  status: number;
  headers: IncomingHttpHeaders;
  message: string;
};

export function readRefusal(status: number, headers: IncomingHttpHeaders, body: string): Refusal {
  const error = refusalSchema.safeParse(parseJson(body)).data;
  return { ...error, status, headers, message: error?.message ?? body };
}
