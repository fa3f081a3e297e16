import { clip } from "@lazy/core/text/harmless";
import { verify } from "@octokit/webhooks-methods";
import { z } from "zod";
import type { Delivery } from "../forge-kind";
import { commentKey, hintOf, SHARED_POINTERS } from "../http/github-style";
import { type Pointer, payloadOf, readPointer, WEBHOOK_WORKS } from "../http/payloads";
import { id, number, sha } from "../http/shapes";

/** Each job of Actions is a check run too, but a workflow can also fail or end with no job doing so. */
export const EVENTS = [
  "check_run",
  "issue_comment",
  "issues",
  "merge_group",
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "status",
  "workflow_run",
] as const;

const withId = z.object({ id });
const pull_request = z.object({ number });
const fromInstallation = z.object({ installation: withId });

// `pull_requests` is often empty, so CI is matched by its commit.
const onCommit = z
  .object({ head_sha: sha })
  .transform(({ head_sha }) => ({ about: { commit: head_sha }, comment: null }));

const POINTERS: Record<(typeof EVENTS)[number] | "workflow_job", z.ZodType<Pointer>> = {
  check_run: z.object({ check_run: onCommit }).transform((event) => event.check_run),
  workflow_job: z.object({ workflow_job: onCommit }).transform((event) => event.workflow_job),
  workflow_run: z.object({ workflow_run: onCommit }).transform((event) => event.workflow_run),
  merge_group: z
    .object({ merge_group: z.object({ head_sha: sha }) })
    .transform((event) => ({ about: { group: event.merge_group.head_sha }, comment: null })),
  ...SHARED_POINTERS,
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
  const event = clip(headers.get("x-github-event") ?? "", 100);
  return {
    installationId: fromInstallation.safeParse(payload).data?.installation.id ?? null,
    id: headers.get("x-github-delivery")?.slice(0, 100) ?? null,
    hint: hintOf(event, payload, event === "ping" ? WEBHOOK_WORKS : readPointer(POINTERS, event, payload)),
    isSignedWith: async (secret) =>
      /^sha256=[0-9a-f]{64}$/.test(signature ?? "") && body !== "" && verify(secret, body, signature ?? ""),
  };
}
