import { existsSync } from "node:fs";
import type { Outcome } from "@lazy/core/runner/protocol";
import type { Exit, Mount } from "@lazy/sandbox/sandbox";
import { Failure } from "../run/outcomes";

export function describeExit({ code, signal, startError }: Exit): string {
  if (startError) return `could not start (${startError})`;
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

export function crashed(name: string, exit: Exit, lastWords: string): Outcome {
  const hint = exit.signal === "SIGKILL" ? " That often means that the machine ran out of memory." : "";
  return { kind: "crashed", detail: `${name} ${describeExit(exit)}.${hint}\n${lastWords}`.trim() };
}

/** Mounts a program that comes with Lazy, or fails the turn. */
export function mountBundled(name: string, source: string | null, target: string): Mount[] {
  if (source && existsSync(source)) return [{ source, target }];
  const detail = `${name} is not installed on the runner. On a worker, run \`npm install\` in Lazy's folder, with optional dependencies, and restart Lazy. For a connector, put it on the PATH.`;
  throw new Failure("missing_program", detail);
}

export function bundledDidNotStart(name: string, exit: Exit): Outcome {
  const detail = `${name} ${describeExit(exit)}. Its program on the runner must be readable and executable by every user.`;
  return { kind: "failed", cause: "missing_program", detail };
}

/** For a profile's own `command`. Null if the program was there. */
export function commandIsMissing(argv: string[], { startError }: Exit): Outcome | null {
  if (startError !== "ENOENT" && startError !== "EACCES") return null;
  const why = startError === "ENOENT" ? "was not found" : "is not executable";
  const detail = `The agent's program "${argv[0]}" ${why} in the sandbox. Install it with automation.setup, or correct the profile's command.`;
  return { kind: "failed", cause: "missing_program", detail };
}
