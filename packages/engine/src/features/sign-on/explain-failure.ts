import { isLazyError, LazyError, messageOf } from "@lazy/core/errors";
import { clip, oneLine } from "@lazy/core/text/harmless";

const CAUSE_CHARS = 180;
const MOST_CAUSES = 8;

type Cause = {
  error?: unknown;
  error_description?: unknown;
  status?: unknown;
  type?: unknown;
  code?: unknown;
};

/** The error and its causes, outermost first. next-auth keeps an inner error in `cause.err`. */
function causesOf(error: unknown): Cause[] {
  const causes: Cause[] = [];
  for (let next = error; next && typeof next === "object" && causes.length < MOST_CAUSES; ) {
    causes.push(next);
    next = "err" in next ? next.err : "cause" in next ? next.cause : null;
  }
  return causes;
}

function innermost(error: unknown): string {
  const last = causesOf(error).findLast((cause) => cause instanceof Error);
  return clip(oneLine(messageOf(last ?? error) || String(last?.code)), CAUSE_CHARS).replace(/\.$/, "");
}

export function unreachable(url: string, error: unknown): LazyError {
  const what = `Lazy cannot reach the sign-on provider at ${new URL(url).host}`;
  const known = causesOf(error).find((cause) => isLazyError(cause));
  return new LazyError(
    "sign_on_unreachable",
    known
      ? `${what}. ${messageOf(known)}`
      : `${what}: ${innermost(error)}. Try again in a few minutes; if it lasts, tell the operator.`,
  );
}

/** The OAuth error code that the provider answered with. A 401 is its answer to a wrong client secret. */
export function refusalOf(error: unknown): { code: string; said: string } | null {
  const causes = causesOf(error);
  const answer = causes.find((cause) => typeof cause.error === "string");
  if (!answer)
    return causes.some(({ status }) => status === 401) ? { code: "invalid_client", said: "401" } : null;
  const said = [answer.error, answer.error_description].filter((part) => typeof part === "string").join(": ");
  return { code: String(answer.error), said: clip(oneLine(said), CAUSE_CHARS) };
}

/** Says why a sign-on failed, and what to do, whichever library threw. */
export function explainFailure(error: unknown): LazyError {
  const causes = causesOf(error);
  for (const cause of causes) if (isLazyError(cause)) return cause;
  return new LazyError("sign_on_refused", describe(error, causes));
}

function describe(error: unknown, causes: Cause[]): string {
  const refusal = refusalOf(error);
  if (refusal?.code === "access_denied")
    return `You declined, or the provider does not let you use Lazy (${refusal.said}). Try again and allow it, or ask the provider's admin for access.`;
  if (refusal?.code === "invalid_client" || refusal?.code === "unauthorized_client")
    return `The provider does not accept Lazy's client (${refusal.said}). Ask the operator to check LAZY_OIDC_CLIENT_ID and LAZY_OIDC_CLIENT_SECRET.`;
  if (refusal?.code === "invalid_scope")
    return `The provider does not accept the scopes that Lazy asks for (${refusal.said}). Ask the operator to set LAZY_OIDC_SCOPES.`;
  if (refusal)
    return `The provider refused the sign-in (${refusal.said}). Try again; if it repeats, tell the operator.`;
  if (causes.some(({ type }) => type === "InvalidCheck") || innermost(error).includes('"state"'))
    return "This sign-in took over 15 minutes, or another one began in this browser meanwhile. Try again.";
  if (causes.some(({ code }) => String(code).startsWith("OAUTH_")))
    return `The provider's answer did not pass Lazy's checks: ${innermost(error)}. Try again; if it repeats, tell the operator.`;
  return "Signing in failed. Try again; if it repeats, the server's log has the cause.";
}
