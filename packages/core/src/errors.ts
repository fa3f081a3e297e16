import type { WantedFile } from "./runner/wanted-file";

/** Each code with its HTTP status, and whether it means that a rule refused a well-formed request. */
export const ERROR_CODES = {
  invalid: { status: 400, refusal: false },
  unauthenticated: { status: 401, refusal: false },
  forbidden: { status: 403, refusal: true },
  not_found: { status: 404, refusal: false },
  busy: { status: 409, refusal: true },
  budget_spent: { status: 409, refusal: true },
  wrong_status: { status: 409, refusal: true },
  taken: { status: 409, refusal: true },
  edit_conflict: { status: 409, refusal: true },
  not_acceptable: { status: 409, refusal: true },
  nothing_to_check: { status: 409, refusal: true },
  check_not_run: { status: 412, refusal: false },
  no_credential: { status: 412, refusal: true },
  no_sandbox: { status: 412, refusal: false },
  signing_failed: { status: 412, refusal: false },
  no_preview: { status: 412, refusal: false },
  empty_repository: { status: 412, refusal: true },
  origin_unreachable: { status: 422, refusal: false },
  forge_unreachable: { status: 502, refusal: false },
  forge_refused: { status: 422, refusal: false },
  sign_on_unreachable: { status: 502, refusal: false },
  sign_on_refused: { status: 422, refusal: false },
  key_rejected: { status: 422, refusal: false },
  not_delivered: { status: 422, refusal: false },
  over_limit: { status: 409, refusal: true },
  rate_limited: { status: 429, refusal: true },
  wrong_version: { status: 412, refusal: false },
  stale_lease: { status: 409, refusal: true },
  internal: { status: 500, refusal: false },
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

export type Reason = { code: string; message: string };

/** An error as the API, the CLI's `--json` and MCP all show it. */
export type ErrorBody = {
  code: ErrorCode;
  message: string;
  /** With `not_acceptable`: all that stands in the way. */
  reasons?: Reason[];
  /** The refused feedback was kept as this draft. */
  draft_id?: string;
  /** With `edit_conflict`: each field that someone else has changed meanwhile. */
  conflicts?: { field: string; current: string; yours: string }[];
  /** For an import: the table's columns, of which one must be chosen for the goals. */
  columns?: string[];
  /** With `budget_spent`: the setting that ran out. */
  budget?: string;
  /** With `forge_unreachable` or `rate_limited`: when the rate limit ends. */
  retry_at?: string;
  /** With `unauthenticated`: when the token expired. */
  expired_at?: string;
  /** With `unauthenticated`: since when single sign-on no longer confirms the token's owner. */
  suspended_at?: string;
  /** With `forge_refused`: the status of the forge's answer. */
  forge_status?: number;
  /** For the gateway: `lazy_attach` waits for this file. */
  wanted_file?: WantedFile;
};

export type ErrorDetails = Omit<ErrorBody, "code" | "message">;

/** An expected failure. Its message names the cause and the next step, and is safe to show. */
export class LazyError extends Error {
  override readonly name = "LazyError";
  readonly code: ErrorCode;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** Compares the name, not the class, because Next.js loads this module once for each of its bundles. */
export function isLazyError(error: unknown, code?: ErrorCode): error is LazyError {
  if (!(error instanceof Error) || error.name !== "LazyError") return false;
  return code === undefined || (error as LazyError).code === code;
}

/** A catch handler for work that a later poll repeats: an expected failure gives null, and a bug is thrown. */
export function unlessExpected(error: unknown): null {
  if (!isLazyError(error)) throw error;
  return null;
}

/** Whether a 401 tells of a token that Lazy knows, so that general advice must not replace its message. */
export function namesTokenFault({ expired_at, suspended_at }: ErrorDetails): boolean {
  return Boolean(expired_at ?? suspended_at);
}

/** Whether the same call may well work in a moment. */
export function isWorthRetrying({ code }: { code: ErrorCode }): boolean {
  return code === "internal" || code === "rate_limited";
}

export const FULL_DISK = "Lazy's disk is full. Ask the operator to free some space, then try again.";

/**
 * Matches the operating system's message, which Node, git and PostgreSQL pass on, and git's and Lazy's own.
 */
export function tellsOfFullDisk(text: string): boolean {
  return /no space left on device|disk quota exceeded|out of diskspace|disk is full/i.test(text);
}

/** An unexpected error's own text may hold paths or queries, so it stays in the log. */
export function errorBody(error: unknown): ErrorBody {
  if (isLazyError(error)) return { code: error.code, message: error.message, ...error.details };
  if (tellsOfFullDisk(messageOf(error))) return { code: "internal", message: FULL_DISK };
  return {
    code: "internal",
    message: "Something went wrong in Lazy. Try again; if it repeats, the server's log has the cause.",
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether the same request may succeed later, with nobody changing anything. */
export function isTransient({ code }: LazyError): boolean {
  return code === "origin_unreachable" || code === "forge_unreachable" || code === "busy";
}
