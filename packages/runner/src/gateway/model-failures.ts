import { NO_REPLY, type NoReply } from "@lazy/core/models/reply-form";
import type { FailureCause, Outcome } from "@lazy/core/runner/protocol";
import { clip, oneLine } from "@lazy/core/text/harmless";
import type { Refusal } from "./model-refusal";
import { resetTime } from "./model-reset";

/** A shorter wait is left to the agent's own back-off. */
const WORTH_LEAVING_MS = 2 * 60_000;
/** No limit runs for longer than a month. */
const LONGEST_WAIT_MS = 32 * 24 * 60 * 60_000;

const NO_CREDIT =
  /insufficient_quota|credit_balance|billing_|(spend|organization_usage)_limit_exceeded|usage_not_included/;

/** The words of LiteLLM and of OpenRouter, which answer 400. */
const NO_SUCH_MODEL = /invalid model name|not a valid model id/i;

const failed = (cause: FailureCause, detail: string): Outcome => ({ kind: "failed", cause, detail });

/**
 * The outcome for a refusal that trying again soon would not cure; null leaves it to the agent's CLI. Once the
 * model has answered in this run, a missing model is only a subagent's, and the agent can do without it.
 */
export function lastingFailure(refusal: Refusal, hasAnswered: boolean, now = Date.now()): Outcome | null {
  const { status, message, code, type } = refusal;
  const said = `(${status === 200 ? (code ?? type) : status}: ${clip(oneLine(message), 500)})`;
  if (status >= 300 && status < 400)
    return failed(
      "model_unreachable",
      `The model endpoint answered with a redirect (${status}), which Lazy does not follow with a key.`,
    );
  if (status === 400 && /anthropic-workspace-id/i.test(message))
    return failed(
      "bad_key",
      `The key needs the header anthropic-workspace-id, with its workspace's id ${said}.`,
    );
  // OpenRouter answers so for a model that takes no pictures. The step is then sent again without them.
  if (status === 404 && /image input/i.test(message)) return null;
  if (status === 404 || code === "model_not_found" || (status === 400 && NO_SUCH_MODEL.test(message)))
    return hasAnswered ? null : failed("unknown_model", `The model API does not know the model ${said}.`);
  if (status === 401 || status === 403) return failed("bad_key", `The model API refused the key ${said}.`);

  const isLimit =
    status === 429 || (status < 500 && /(usage|rate)[ _]limit/i.test(`${code} ${type} ${said}`));
  const reset = isLimit ? resetTime(refusal, now) : null;
  if (reset !== null && reset - now > WORTH_LEAVING_MS) {
    const resets_at = new Date(Math.min(reset, now + LONGEST_WAIT_MS)).toISOString();
    return { kind: "usage_limit", resets_at, detail: `The model account has reached a usage limit ${said}.` };
  }
  if (status === 402 || NO_CREDIT.test(`${code} ${type}`) || (status === 400 && /credit balance/i.test(said)))
    return failed("no_credit", `The model account has no credit left ${said}.`);
  return null;
}

/**
 * For an answer that no model API gives. A proxy's page for a server error passes with the error, and so does a
 * reply that went missing at an endpoint that has answered in this run.
 */
export function notTheApi(
  status: number,
  form: NoReply,
  hasAnswered: boolean,
): { detail: string; isLasting: boolean } {
  const isLapse = hasAnswered && (form === "empty" || form === "json");
  return {
    detail: `The model endpoint answered with ${NO_REPLY[form]} and status ${status}, not as a model API does.`,
    isLasting: status < 500 && status !== 408 && !isLapse,
  };
}
