import { createReadStream } from "node:fs";
import { CHANGE_ORIGIN } from "@lazy/core/access/origin-credential";
import type { LfsObject } from "@lazy/core/changes/lfs-pointer";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { readUpTo } from "@lazy/core/read-up-to";
import {
  BATCH_BYTES,
  batchAnswerSchema,
  type Fault,
  inBatches,
  LFS_MEDIA_TYPE,
  type Link,
  type ObjectAnswer,
  type Operation,
} from "@lazy/core/runner/lfs-batch";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { type Chunks, transferEach } from "@lazy/git/hashed-files";
import { z } from "zod";
import type { Engine } from "../../kernel/engine";
import type { Endpoint } from "./find-endpoint";
import { type Call, checkLink, guardedRequest, throwUnreachable } from "./guarded-request";
import type { LfsOrigin, Source } from "./lfs-origin";

/** GitHub accepts no more. */
const OBJECTS_PER_BATCH = 100;
/** Less than the 30 seconds for which a person's git-lfs waits for Lazy. */
const BATCH_MS = 20_000;
const JSON_HEADERS = { accept: LFS_MEDIA_TYPE, "content-type": LFS_MEDIA_TYPE };
const FRAMING = /^(host|connection|content-length|transfer-encoding|expect|upgrade|keep-alive)$/;

/**
 * An origin that speaks the batch API. `endpointFor` is called for each batch, because its token may expire.
 */
export function httpLfsOrigin(
  engine: Engine,
  endpointFor: (operation: Operation) => Promise<Endpoint>,
): LfsOrigin {
  async function send(endpoint: Endpoint, link: Link, call: Omit<Call, "href">): Promise<Chunks> {
    const isEndpoint = URL.parse(link.href)?.origin === URL.parse(endpoint.href)?.origin;
    const given = [isEndpoint && endpoint.header, link.header].flatMap((some) => Object.entries(some || {}));
    const headers = given.map(([name, value]) => [name.toLowerCase(), value] as const);
    const all = {
      "user-agent": "git-lfs/3 (Lazy)",
      ...call.headers,
      ...Object.fromEntries(headers.filter(([name]) => !FRAMING.test(name))),
    };
    const sent = { ...call, href: link.href, headers: all };
    const { statusCode, body } = await guardedRequest(engine, sent, endpoint.isOperators);
    const url = new URL(link.href);
    const chunks = (async function* () {
      try {
        yield* body;
      } catch (error) {
        throwUnreachable(url)(error);
      }
    })();
    if (statusCode < 300) return chunks;
    const said = z.object({ message: z.string() }).safeParse(await readJson(chunks)).data?.message;
    throw refusal(url.host, { code: statusCode, message: said ?? "" });
  }

  async function batch(operation: Operation, objects: LfsObject[], branch?: string) {
    const endpoint = await endpointFor(operation);
    const asked = {
      operation,
      transfers: ["basic"],
      ref: branch && { name: `refs/heads/${branch}` },
      objects: objects.map(({ oid, size }) => ({ oid, size })),
    };
    const link = { href: `${endpoint.href.replace(/\/+$/, "")}/objects/batch` };
    const call = { headers: JSON_HEADERS, body: () => JSON.stringify(asked), answerMs: BATCH_MS };
    const json = await readJson(await send(endpoint, link, { method: "POST", ...call }));
    const { host } = new URL(link.href);
    const { data } = batchAnswerSchema.safeParse(json);
    if (!data)
      throw new LazyError("forbidden", `${host} did not answer as an LFS server. Check that it is one.`);
    const answers = new Map(data.objects.map((answer) => [answer.oid, answer]));
    // A link that has its own authentication would be refused if it came with a second credential.
    const at = ({ authenticated }: ObjectAnswer) => (authenticated ? { ...endpoint, header: {} } : endpoint);
    return { endpoint, host, answers, at };
  }

  return {
    async find(objects) {
      const found = new Map<string, Source | Fault>();
      for (const some of inBatches(objects, OBJECTS_PER_BATCH)) {
        const { endpoint, host, answers, at } = await batch("download", some);
        const checked = new Map<string | undefined, Fault | null>();
        for (const { oid } of some) {
          const answer = answers.get(oid);
          const link = answer?.actions?.download;
          if (answer?.error && ![404, 410].includes(answer.error.code))
            found.set(oid, { code: 422, message: refusal(host, answer.error).message });
          if (!answer || !link || answer.error) continue;
          const server = URL.parse(link.href)?.origin;
          if (!checked.has(server)) checked.set(server, await faultOfLink(engine, link, endpoint));
          found.set(
            oid,
            checked.get(server) ?? (() => send(at(answer), link, { method: "GET", headers: {} })),
          );
        }
      }
      return found;
    },

    async upload(objects, branch) {
      for (const some of inBatches(objects, OBJECTS_PER_BATCH)) {
        const { host, answers, at } = await batch("upload", some, branch);
        await transferEach(some, async ({ oid, size, file }) => {
          const answer = answers.get(oid);
          if (!answer || answer.error)
            throw refusal(host, answer?.error ?? { code: 502, message: "it passed over an object" });
          const { upload, verify } = answer.actions ?? {};
          if (!upload) return;
          const headers = { "content-type": "application/octet-stream", "content-length": String(size) };
          await readJson(
            await send(at(answer), upload, { method: "PUT", headers, body: () => createReadStream(file) }),
          );
          const body = () => JSON.stringify({ oid, size });
          if (verify)
            await readJson(await send(at(answer), verify, { method: "POST", headers: JSON_HEADERS, body }));
        });
      }
    },
  };
}

async function faultOfLink(engine: Engine, { href }: Link, { isOperators }: Endpoint): Promise<Fault | null> {
  try {
    await checkLink(engine, href, isOperators);
    return null;
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return { code: 403, message: `The origin's link was not followed. ${error.message}` };
  }
}

/** Null if the body is not JSON, or is too large. */
async function readJson(chunks: Chunks): Promise<unknown> {
  const { bytes, truncated } = await readUpTo(chunks, BATCH_BYTES);
  return truncated ? null : new Response(bytes).json().catch(() => null);
}

function refusal(host: string, { code, message }: Fault): LazyError {
  const words = clip(oneLine(message), 300).replace(/\.$/, "");
  const said = `The LFS server at ${host} answered ${code}${words && ` (${words})`}.`;
  if (code === 429 || (code >= 500 && ![501, 507, 509].includes(code)))
    return new LazyError("origin_unreachable", `${said} Try again later.`);
  const next = [401, 403].includes(code)
    ? `Check its quota, and that the project's token may use Git LFS there. Lazy sends that token only to the origin's own server. ${CHANGE_ORIGIN}`
    : "Check that Git LFS is switched on for the repository, and has room.";
  return new LazyError("forbidden", `${said} ${next}`);
}
