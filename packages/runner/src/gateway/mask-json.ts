import type { Mask } from "@lazy/core/text/mask";
import { parseJson } from "./model-refusal";

/** A request's body without the project's secrets. One that holds none passes byte for byte. */
export function maskJson(mask: Mask, body: Buffer): Buffer {
  if (mask.isEmpty) return body;
  const parsed = parseJson(String(body));
  if (parsed === undefined || parsed === null) return body;
  const masked = JSON.stringify(mask.deep(parsed));
  return masked === JSON.stringify(parsed) ? body : Buffer.from(masked);
}
