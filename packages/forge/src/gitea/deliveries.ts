import { clip } from "@lazy/core/text/harmless";
import { verify } from "@octokit/webhooks-methods";
import type { Delivery } from "../forge-kind";
import { hintOf, SHARED_POINTERS } from "../http/github-style";
import { jsonIn, payloadOf, readPointer } from "../http/payloads";

const POINTERS = {
  ...SHARED_POINTERS,
  // A review's event names neither the review nor its comments.
  pull_request_approved: SHARED_POINTERS.pull_request,
  pull_request_rejected: SHARED_POINTERS.pull_request,
  pull_request_comment: SHARED_POINTERS.pull_request,
};

/** Forgejo sends Gitea's headers too. */
export function readDelivery(headers: Headers, body: string): Delivery {
  const signature = headers.get("x-gitea-signature") ?? "";
  const event = clip(headers.get("x-gitea-event") ?? "", 100);
  const payload = payloadOf(body);
  // Of a form, Gitea signs only the JSON in it.
  const signed = jsonIn(body);
  return {
    id: headers.get("x-gitea-delivery")?.slice(0, 100) ?? null,
    hint: hintOf(event, payload, readPointer(POINTERS, event, payload)),
    isSignedWith: async (secret) =>
      /^[0-9a-f]{64}$/.test(signature) && signed !== "" && verify(secret, signed, `sha256=${signature}`),
  };
}
