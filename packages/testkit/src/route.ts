import { handleMcp } from "@lazy/api/mcp-handler";
import { handleOpenApi } from "@lazy/api/openapi-handler";
import { handleTrpc } from "@lazy/api/trpc-handler";
import { serveAttachments } from "@lazy/engine/features/attachments/serve-attachments";
import { serveExport } from "@lazy/engine/features/export/serve-export";
import { serveFiles } from "@lazy/engine/features/files/serve-files";
import { receiveDelivery } from "@lazy/engine/features/forges/receive-delivery";
import { serveGit } from "@lazy/engine/features/git-http/serve-git";
import { checkHealth } from "@lazy/engine/features/install/check-health";
import { serveMetrics } from "@lazy/engine/features/install/serve-metrics";
import type { Engine } from "@lazy/engine/kernel/engine";

/** The web app's routes that are not pages. */
export async function route(engine: Engine, request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname.startsWith("/api/trpc/")) return handleTrpc(engine, request);
  if (pathname.startsWith("/git/")) return serveGit(engine, request);
  if (pathname === "/api/openapi.json") return handleOpenApi(engine);
  if (pathname === "/api/export") return serveExport(engine, request);
  if (pathname.startsWith("/api/files")) return serveFiles(engine, request);
  if (pathname.startsWith("/api/attachments")) return serveAttachments(engine, request);
  if (pathname === "/api/metrics") return serveMetrics(engine, request);
  if (pathname === "/api/mcp") return handleMcp(engine, request);
  if (pathname.startsWith("/api/webhooks/")) return receiveDelivery(engine, request);
  if (pathname !== "/api/health") return new Response("Not found", { status: 404 });
  const health = await checkHealth(engine);
  return Response.json(health, { status: health.ok ? 200 : 503 });
}
