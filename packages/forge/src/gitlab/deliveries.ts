import { createHash, timingSafeEqual } from "node:crypto";
import type { Hint } from "@lazy/core/forge/facts";
import { clip } from "@lazy/core/text/harmless";
import { z } from "zod";
import type { Delivery } from "../forge-kind";
import { type Pointer, payloadOf, readPointer } from "../http/payloads";
import { id, line, number, sha } from "../http/shapes";
import { noteKey } from "./discussions";
import { issueKey } from "./issues";

/** A job's own events are left out: failures wait for the rest of their pipeline anyway. */
export const EVENTS = [
  "Comments",
  "Work item (issue) events",
  "Merge request events",
  "Pipeline events",
] as const;

const numbered = z.object({ iid: number });

const envelope = z.object({
  object_kind: line,
  project: z.object({ id }),
  object_attributes: z.object({ action: line.nullish() }).optional(),
});

const onIssue = z.object({ object_attributes: numbered }).transform(({ object_attributes: { iid } }) => ({
  about: { issue: iid },
  comment: issueKey(iid),
}));

/** By `object_kind`. */
const POINTERS: Record<string, z.ZodType<Pointer>> = {
  issue: onIssue,
  work_item: onIssue,
  merge_request: z
    .object({ object_attributes: numbered })
    .transform((event) => ({ about: { pull: event.object_attributes.iid }, comment: null })),
  note: z
    .object({
      object_attributes: z.object({ id }),
      merge_request: numbered.nullish(),
      issue: numbered.nullish(),
    })
    .transform(({ object_attributes: note, merge_request: pull, issue }) => {
      const about = pull ? { pull: pull.iid } : issue && { issue: issue.iid };
      return about
        ? { about, comment: noteKey(about, note.id) }
        : { about: { nothing: "The comment is on no issue or merge request." }, comment: null };
    }),
  // A merged results pipeline runs on a commit that is no merge request's head.
  pipeline: z
    .object({ object_attributes: z.object({ sha }), merge_request: numbered.nullish() })
    .transform(({ object_attributes, merge_request: pull }) => ({
      about: pull ? { pull: pull.iid } : { commit: object_attributes.sha },
      comment: null,
    })),
};

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

export function readDelivery(headers: Headers, body: string): Delivery {
  const token = headers.get("x-gitlab-token");
  return {
    // `X-Gitlab-Event-UUID` will not do: an event that a webhook's receiver causes can have the same one.
    id: (headers.get("webhook-id") ?? headers.get("idempotency-key"))?.slice(0, 100) ?? null,
    hint: hintOf(payloadOf(body)),
    // GitLab sends the secret itself.
    isSignedWith: async (secret) =>
      Boolean(token) && timingSafeEqual(digestOf(token ?? ""), digestOf(secret)),
  };
}

function hintOf(payload: unknown): Hint | null {
  const found = envelope.safeParse(payload).data;
  if (!found) return null;
  const event = [found.object_kind, found.object_attributes?.action].filter(Boolean).join(".");
  return {
    repositoryId: found.project.id,
    event: clip(event, 200),
    ...readPointer(POINTERS, found.object_kind, payload),
  };
}
