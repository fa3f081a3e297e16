import { createReadStream } from "node:fs";
import {
  BATCH_BYTES,
  batchRequestSchema,
  LFS_MEDIA_TYPE,
  type ObjectAnswer,
  objectPath,
  parseObjectPath,
} from "@lazy/core/runner/lfs-batch";
import type { GatewayAnswer, Route } from "../gateway/gateway";
import type { Downloads } from "./downloads";

function json(status: number, body: object): GatewayAnswer {
  return { status, headers: { "content-type": LFS_MEDIA_TYPE }, body: [JSON.stringify(body)] };
}

/** The LFS server that a sandbox sees. It needs no credential, and knows only this project's objects. */
export function lfsRoutes(downloads: Downloads): Route[] {
  const batch: Route["answer"] = async ({ body, headers }) => {
    const { data } = batchRequestSchema.safeParse(
      await new Response(new Uint8Array(body)).json().catch(() => null),
    );
    if (!data) return json(400, { message: "This is no batch request that Lazy takes." });
    if (data.operation === "upload")
      return json(403, {
        message: "There is no need to push: Lazy saves LFS objects with your files and commits.",
      });
    await downloads.ask(data.objects);
    const objects = data.objects.map((object): ObjectAnswer => {
      const message = downloads.causeOf(object.oid);
      const download = { href: `http://${headers.host}/object?path=${objectPath(object)}` };
      return {
        ...object,
        ...(message ? { error: { code: 404, message } } : { authenticated: true, actions: { download } }),
      };
    });
    return json(200, { transfer: "basic", objects });
  };

  const download: Route["answer"] = async ({ query }) => {
    const object = parseObjectPath(query.get("path") ?? "");
    const file = object && (await downloads.fetch(object).catch(() => null));
    if (!object || !file) return json(404, { message: downloads.causeOf(object?.oid ?? "") ?? "Not found." });
    const headers = { "content-type": "application/octet-stream", "content-length": String(object.size) };
    return { status: 200, headers, body: createReadStream(file) };
  };

  return [
    { method: "POST", path: "/objects/batch", maxBodyBytes: BATCH_BYTES, answer: batch },
    { method: "GET", path: "/object", maxBodyBytes: 0, answer: download },
  ];
}
