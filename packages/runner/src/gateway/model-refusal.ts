import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";

const text = z.string().optional().catch(undefined);
const seconds = z.number().optional().catch(undefined);
const errorSchema = z.object({
  message: text,
  type: text,
  code: text,
  resets_at: seconds,
  resets_in_seconds: seconds,
});

/** A provider's error. One that came inside a stream has the status 200. */
export type Refusal = z.infer<typeof errorSchema> & {
  status: number;
  headers: IncomingHttpHeaders;
  message: string;
};

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

export function readRefusal(status: number, headers: IncomingHttpHeaders, body: string): Refusal {
  const error = z.object({ error: errorSchema }).safeParse(parseJson(body)).data?.error;
  return { ...error, status, headers, message: error?.message ?? body };
}
