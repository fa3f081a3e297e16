import type { Hint } from "@lazy/core/forge/facts";
import { clip } from "@lazy/core/text/harmless";
import { verify } from "@octokit/webhooks-methods";
import { z } from "zod";
import type { Delivery } from "../forge-kind";
import { type Pointer, payloadOf, readPointer, statusPointer } from "../http/payloads";
import { id, line, number, sha } from "../http/shapes";
import { commentKey } from "./shapes";

const issue = z.object({ number, id, pull_request: z.unknown().optional() });
const envelope = z.object({ repository: z.object({ id }), action: line.optional() });

/** A review's event names neither the review nor its comments. */
const onPull = z
  .object({ pull_request: z.object({ number }) })
  .transform((event): Pointer => ({ about: { pull: event.pull_request.number }, comment: null }));

const POINTERS: Record<string, z.ZodType<Pointer>> = {
  pull_request: onPull,
  pull_request_approved: onPull,
  pull_request_rejected: onPull,
  pull_request_comment: onPull,
  status: z
    .object({ sha, context: z.string() })
    .transform((event) => statusPointer(event.sha, event.context)),
  issues: z.object({ issue }).transform((event) => ({
    about: { issue: event.issue.number },
    comment: commentKey("issue", event.issue.id),
  })),
  issue_comment: z.object({ issue, comment: z.object({ id }) }).transform((event) => ({
    about: event.issue.pull_request ? { pull: event.issue.number } : { issue: event.issue.number },
    comment: commentKey("conversation", event.comment.id),
  })),
};

/** Forgejo sends Gitea's headers too. */
export function readDelivery(headers: Headers, body: string): Delivery {
  const signature = headers.get("x-gitea-signature") ?? "";
  // Of a form, Gitea signs only the JSON in it.
  const json = body.startsWith("payload=") ? (new URLSearchParams(body).get("payload") ?? "") : body;
  return {
    id: headers.get("x-gitea-delivery")?.slice(0, 100) ?? null,
    hint: hintOf(clip(headers.get("x-gitea-event") ?? "", 100), payloadOf(body)),
    isSignedWith: async (secret) =>
      /^[0-9a-f]{64}$/.test(signature) && json !== "" && verify(secret, json, `sha256=${signature}`),
  };
}

function hintOf(name: string, payload: unknown): Hint | null {
  const found = envelope.safeParse(payload).data;
  if (!found) return null;
  const action = found.action ? `.${clip(found.action, 100)}` : "";
  return { repositoryId: found.repository.id, event: name + action, ...readPointer(POINTERS, name, payload) };
}
