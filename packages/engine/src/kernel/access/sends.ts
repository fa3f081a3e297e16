import { LIMITS } from "@lazy/core/limits";
import { lineInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Engine } from "../engine";
import { sha256 } from "../secrets";
import type { Person } from "./caller";

const DAY_MS = 24 * 3600_000;

export const sendInput = z.object({
  /** The same on each repeat of one request, which then acts once. */
  idempotency_key: lineInput(LIMITS.nameChars).optional(),
});

/**
 * Ignored when a repeat is compared with the first try, which has consumed the draft and the line comments.
 */
const MAY_DIFFER = ["idempotency_key", "draft_id", "line_comments"];

/** Adds the request's idempotency key, if any, to the caller. `act` stores its receipt under that key. */
export async function withSend(
  engine: Engine,
  person: Person,
  procedure: string,
  input: z.infer<typeof sendInput>,
): Promise<Person> {
  if (!input.idempotency_key) return person;
  await forgetOldSends(engine, person);
  const asked = Object.entries(input).filter(([field]) => !MAY_DIFFER.includes(field));
  const request = sha256(JSON.stringify([procedure, asked]));
  // A receipt is given before any look-up, so a token for one team or project has keys of its own.
  const { only } = person.limits;
  const key = sha256(only ? `${only}\n${input.idempotency_key}` : input.idempotency_key);
  return { ...person, send: { key, request } };
}

/** Deletes everyone's expired sends, and enough of this person's to leave room for one more. */
async function forgetOldSends({ db, now }: Engine, { userId }: Person): Promise<void> {
  const expiry = new Date(now().getTime() - LIMITS.sendKeyDays * DAY_MS);
  await db.$executeRaw`
    DELETE FROM "Send" WHERE "createdAt" < ${expiry} OR ("userId" = ${userId}::uuid AND key = ANY(ARRAY(
      SELECT key FROM "Send" WHERE "userId" = ${userId}::uuid
      ORDER BY "createdAt" DESC OFFSET ${LIMITS.sendKeysPerPerson - 1})))`;
}
