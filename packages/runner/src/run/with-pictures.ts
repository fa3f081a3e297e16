import type { Outcome } from "@lazy/core/runner/protocol";
import type { Picture } from "../harnesses/harness";

const ABOUT_PICTURES = /\bimage|\bvision\b|multi-?modal|too large|(?<![:.])\b413\b(?!:\d)/i;
const PASSES_BY_ITSELF = /\b(429|50[234]|529)\b|overloaded|high demand|connection|timed? ?out/i;
const SERVER_FAULT = /\b5\d\d\b/;

const NOT_TAKEN =
  "The model did not answer the prompt with its pictures, so Lazy sends it without them. The agent still has the files.";

export type Attempt = { outcome: Outcome; hasAnswered: boolean; isResumed: boolean };

/**
 * Runs a step so that no picture can block its task. An input stays unread until the model has answered, so a model
 * that refuses pictures would otherwise be sent the same ones in every later turn.
 */
export async function withPictures(
  { pictures, followsPictures }: { pictures: Picture[]; followsPictures: boolean },
  warn: (text: string) => void,
  attempt: (pictures: Picture[], isRepeat: boolean) => Promise<Attempt>,
  isRepeat = false,
): Promise<Outcome> {
  const { outcome, hasAnswered, isResumed } = await attempt(pictures, isRepeat);
  if (outcome.kind !== "crashed" || hasAnswered || PASSES_BY_ITSELF.test(outcome.detail)) return outcome;
  const isAboutPictures = ABOUT_PICTURES.test(outcome.detail);
  // The pictures that it refuses are in the conversation's history.
  if (pictures.length === 0)
    return followsPictures && isResumed && isAboutPictures ? { kind: "conversation_lost" } : outcome;
  if (!isAboutPictures && SERVER_FAULT.test(outcome.detail)) return outcome;
  warn(NOT_TAKEN);
  return withPictures({ pictures: [], followsPictures }, warn, attempt, true);
}
