import type { Mask } from "@lazy/core/text/mask";
import { parseJson } from "@lazy/core/text/parse-json";

/** A request's body without the project's secrets. One that holds none passes byte for byte. */
export function maskJson(mask: Mask, body: Buffer): Buffer {
  if (mask.isEmpty) return body;
  const text = String(body);
  const parsed = parseJson(text);
  // Its receiver may read what is no JSON here, such as JSON after a byte order mark.
  if (parsed === null) return mask.text(text) === text ? body : Buffer.from(mask.text(text));
  const masked = JSON.stringify(mask.deep(parsed));
  return masked === JSON.stringify(parsed) ? body : Buffer.from(masked);
}
