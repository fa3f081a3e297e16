import { startServing } from "@lazy/engine/install/start-serving";
import { getEngine } from "./engine";

const GRACE_MS = 1000;

export async function boot(): Promise<void> {
  // Next.js waits for every response to end, and a live stream never does. Its readers resume by themselves.
  for (const signal of ["SIGTERM", "SIGINT"])
    process.once(signal, () => setTimeout(() => process.exit(0), GRACE_MS).unref());
  await startServing(getEngine());
}
