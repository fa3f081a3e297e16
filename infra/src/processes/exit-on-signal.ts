import { constants } from "node:os";

/** A signal's default skips the `exit` listeners that remove unfinished files. */
export function exitOnSignal(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
}
