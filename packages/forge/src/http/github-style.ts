import type { ForgeComment, Hint } from "@lazy/core/forge/facts";
import { clip } from "@lazy/core/text/harmless";
import { z } from "zod";
import { type Pointer, statusPointer } from "./payloads";
import { id, line, number, sha } from "./shapes";

// What is the same in GitHub's webhooks and in those of the forges that follow it.

export function commentKey(kind: ForgeComment["kind"], commentId: string): string {
  return `${kind}-${commentId}`;
}

const issue = z.object({ number, id, pull_request: z.unknown().optional() });
const envelope = z.object({ repository: z.object({ id }), action: line.optional() });

export const SHARED_POINTERS = {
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
  pull_request: z
    .object({ pull_request: z.object({ number }) })
    .transform((event) => ({ about: { pull: event.pull_request.number }, comment: null })),
} satisfies Record<string, z.ZodType<Pointer>>;

export function hintOf(event: string, payload: unknown, pointer: Pointer): Hint | null {
  const found = envelope.safeParse(payload).data;
  if (!found) return null;
  const action = found.action ? `.${clip(found.action, 100)}` : "";
  return { repositoryId: found.repository.id, event: event + action, ...pointer };
}
