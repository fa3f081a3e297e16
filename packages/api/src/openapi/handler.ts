import type { Engine } from "@lazy/engine/kernel/engine";
import { openApiDocument } from "./document";

const documents = new Map<string, string>();

/** `/api/openapi.json`. It holds no data, so it needs no token, and a viewer on any site may load it. */
export function handleOpenApi({ env: { publicUrl } }: Engine): Response {
  const document = documents.get(publicUrl) ?? JSON.stringify(openApiDocument(publicUrl));
  documents.set(publicUrl, document);
  const headers = { "Content-Type": "application/json", "Access-Control-Allow-Origin": "*" };
  return new Response(document, { headers });
}
