import type { Outcome } from "@lazy/core/runner/protocol";
import type { Picture } from "../harnesses/harness";

const ABOUT_PICTURES = /\bimage|\bvision\b|multi-?modal|too large|\b413\b/i;
const PROVIDER_IS_DOWN = /\b(429|5\d\d)\b|overloaded|high demand/i;

const NOT_TAKEN =
  "The model did not answer the prompt with its pictures, so Lazy sends it without them. The agent still has the files.";

export type Attempt = { outcome: Outcome; hasAnswered: boolean; isResumed: boolean };

/**
 * Runs a step so that no picture can block its task. An input stays unread until the model has answered, so a model
 * that refuses pictures would otherwise be sent the same ones in every later turn.
 */
export async function withPictures(
  pictures: Picture[],
  warn: (text: string) => void,
  attempt: (pictures: Picture[], isRepeat: boolean) => Promise<Attempt>,
  isRepeat = false,
): Promise<Outcome> {
  const { outcome, hasAnswered, isResumed } = await attempt(pictures, isRepeat);
  if (outcome.kind !== "crashed" || hasAnswered) return outcome;
  const isAboutPictures = ABOUT_PICTURES.test(outcome.detail);
  // The pictures that it refuses are in the conversation's history.
  if (pictures.length === 0) return isResumed && isAboutPictures ? { kind: "conversation_lost" } : outcome;
  if (!isAboutPictures && PROVIDER_IS_DOWN.test(outcome.detail)) return outcome;
  warn(NOT_TAKEN);
  return withPictures([], warn, attempt, true);
}
