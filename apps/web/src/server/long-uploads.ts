import { subscribe } from "node:diagnostics_channel";
import type { Server } from "node:http";
import { LIMITS } from "@lazy/core/limits";

/** Node gives a whole request five minutes, too few for a large push or LFS object, and Next.js has no setting. */
export function allowLongUploads(): void {
  subscribe("http.server.request.start", (message) => {
    (message as { server: Server }).server.requestTimeout = LIMITS.uploadMs;
  });
}
