import { z } from "zod";
import { LazyError } from "../errors";
import { LIMITS } from "../limits";

const NAME = /^[a-z0-9][a-z0-9_-]{0,99}$/;

/** These describe the request itself, or the connection that carries it. */
export const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|accept(-encoding)?|(content|proxy)-.*)$/i;

/** It never repeats a value, nor a name that is none: either may be a secret. */
function faultOf(entries: [name: string, value: string][]): string | null {
  if (entries.length > LIMITS.modelHeaders) return `the limit is ${LIMITS.modelHeaders} headers`;
  for (const [at, [name, value]] of entries.entries()) {
    if (!NAME.test(name)) return `the name of header ${at + 1} must be letters, digits and hyphens`;
    if (RESERVED_HEADER.test(name)) return `${name} is set by Lazy; leave it out`;
    if (entries.findIndex(([other]) => other === name) < at) return `${name} is given twice`;
    if (!value) return `${name} has no value`;
    if (value.length > LIMITS.secretChars) return `the limit for ${name} is ${LIMITS.secretChars} characters`;
    if (/[^\x20-\x7e]/.test(value)) return `the value of ${name} holds unusual characters; copy it again`;
  }
  return null;
}

const tidy = ([name, value]: [string, string]): [string, string] => [name.trim().toLowerCase(), value.trim()];

/** The further headers of a connection, by name. */
export const headersSchema = z
  .record(z.string(), z.string())
  .superRefine((headers, context) => {
    const message = faultOf(Object.entries(headers).map(tidy));
    if (message) context.addIssue({ code: "custom", message });
  })
  .transform((headers) => Object.fromEntries(Object.entries(headers).map(tidy)));

/** Reads `Name: value` on each line, as the providers' SDKs do. `source` names the text in an error. */
export function parseHeaders(text: string, source: string): Record<string, string> {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  const entries = lines.map((line, at) => {
    const colon = line.indexOf(":");
    if (colon < 0) throw new LazyError("invalid", `${source}: write header ${at + 1} as "Name: value".`);
    return tidy([line.slice(0, colon), line.slice(colon + 1)]);
  });
  const fault = faultOf(entries);
  if (fault) throw new LazyError("invalid", `${source}: ${fault}.`);
  return Object.fromEntries(entries);
}
