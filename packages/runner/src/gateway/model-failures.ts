import type { FailureCause, Outcome } from "@lazy/core/runner/protocol";
import { clip, oneLine } from "@lazy/core/text/harmless";

const failed = (cause: FailureCause, detail: string): Outcome => ({ kind: "failed", cause, detail });

function errorMessage(body: string): string {
  try {
    const { message } = JSON.parse(body).error;
    return typeof message === "string" ? message : body;
  } catch {
    return body;
  }
}

/**
 * The outcome for a refusal that trying again would not cure; null leaves it to the agent's CLI. Once the
 * model has answered in this run, a missing model is only a subagent's, and the agent can do without it.
 */
export function lastingFailure(status: number, body: string, hasAnswered: boolean): Outcome | null {
  const said = `(${status}: ${clip(oneLine(errorMessage(body)), 500)})`;
  if (status === 402 || (status === 400 && /credit balance/i.test(said)))
    return failed("no_credit", `The model account has no credit left ${said}.`);
  if (status === 401 || status === 403) return failed("bad_key", `The model API refused the key ${said}.`);
  if (status === 404 && !hasAnswered)
    return failed("unknown_model", `The model API does not know the model ${said}.`);
  if (status >= 300 && status < 400)
    return failed(
      "model_unreachable",
      `The model endpoint answered with a redirect (${status}), which Lazy does not follow with a key.`,
    );
  return null;
}

export function unreachable(endpoint: string, cause: string): Outcome {
  return failed(
    "model_unreachable",
    `The model endpoint ${new URL(endpoint).origin} cannot be reached (${cause}).`,
  );
}
