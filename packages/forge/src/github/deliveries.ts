import type { Hint } from "@lazy/core/forge/facts";
import { clip } from "@lazy/core/text/harmless";
import { verify } from "@octokit/webhooks-methods";
import { z } from "zod";
import type { Delivery } from "../forge-kind";
import { type Pointer, payloadOf, readPointer, statusPointer, WEBHOOK_WORKS } from "../http/payloads";
import { id, line, number, sha } from "../http/shapes";
import { commentKey } from "./comments";

/** Actions' own events are left out: each of its jobs is a check run too. */
export const EVENTS = [
  "check_run",
  "issue_comment",
  "issues",
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "status",
] as const;

const withId = z.object({ id });
const pull_request = z.object({ number });
const issue = z.object({ number, id, pull_request: z.unknown().optional() });
const fromInstallation = z.object({ installation: withId });
const envelope = z.object({ repository: withId, action: line.optional() });

const POINTERS: Record<(typeof EVENTS)[number], z.ZodType<Pointer>> = {
  // `pull_requests` is often empty, so a check is matched by its commit.
  check_run: z
    .object({ check_run: z.object({ head_sha: sha }) })
    .transform((event) => ({ about: { commit: event.check_run.head_sha }, comment: null })),
  status: z
    .object({ sha, context: z.string() })
    .transform((event) => statusPointer(event.sha, event.context)),
  issues: z.object({ issue }).transform((event) => ({
    about: { issue: event.issue.number },
    comment: commentKey("issue", event.issue.id),
  })),
  issue_comment: z.object({ issue, comment: withId }).transform((event) => ({
    about: event.issue.pull_request ? { pull: event.issue.number } : { issue: event.issue.number },
    comment: commentKey("conversation", event.comment.id),
  })),
  pull_request: z
    .object({ pull_request })
    .transform((event) => ({ about: { pull: event.pull_request.number }, comment: null })),
  pull_request_review: z.object({ pull_request, review: withId }).transform((event) => ({
    about: { pull: event.pull_request.number },
    comment: commentKey("review", event.review.id),
  })),
  pull_request_review_comment: z.object({ pull_request, comment: withId }).transform((event) => ({
    about: { pull: event.pull_request.number },
    comment: commentKey("line", event.comment.id),
  })),
};

export function readDelivery(headers: Headers, body: string): Delivery {
  const signature = headers.get("x-hub-signature-256");
  const payload = payloadOf(body);
  return {
    installationId: fromInstallation.safeParse(payload).data?.installation.id ?? null,
    id: headers.get("x-github-delivery")?.slice(0, 100) ?? null,
    hint: hintOf(clip(headers.get("x-github-event") ?? "", 100), payload),
    isSignedWith: async (secret) =>
      /^sha256=[0-9a-f]{64}$/.test(signature ?? "") && body !== "" && verify(secret, body, signature ?? ""),
  };
}

function hintOf(name: string, payload: unknown): Hint | null {
  const found = envelope.safeParse(payload).data;
  if (!found) return null;
  const pointer = name === "ping" ? WEBHOOK_WORKS : readPointer(POINTERS, name, payload);
  const action = found.action ? `.${clip(found.action, 100)}` : "";
  return { repositoryId: found.repository.id, event: name + action, ...pointer };
}
