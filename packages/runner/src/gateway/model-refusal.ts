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

/** Inside a stream, OpenRouter and vLLM give the status that they would have answered with. */
const statusSchema = z.object({ error: z.object({ code: z.int().min(400).max(599) }) });

/** A provider's error. One that came inside a stream has the status 200, unless it names another. */
export type Refusal = z.infer<typeof errorSchema> & {
  status: number;
  headers: IncomingHttpHeaders;
  message: string;
};

export function readRefusal(status: number, headers: IncomingHttpHeaders, body: string): Refusal {
  const json = parseJson(body);
  const error = refusalSchema.safeParse(json).data;
  const inStream = status === 200 ? statusSchema.safeParse(json).data?.error.code : undefined;
  return { ...error, status: inStream ?? status, headers, message: error?.message ?? body };
}
