import { once } from "node:events";
import { spawnTethered } from "../../bootstrap.js";
import { ROOT } from "../paths";

export const NO_TELEMETRY = {
  TURBO_TELEMETRY_DISABLED: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  CHECKPOINT_DISABLE: "1",
  DO_NOT_TRACK: "1",
};

/** Runs a tool in the checkout with its output on our own, and tells whether it succeeded. */
export async function runVisibly(command: string[], env: NodeJS.ProcessEnv = {}): Promise<boolean> {
  const child = spawnTethered(command, {
    cwd: ROOT,
    env: { ...process.env, ...NO_TELEMETRY, ...env },
    output: ["inherit", "inherit"],
    lastSignal: "INT",
    graceMs: 5000,
  });
  const [code] = await once(child, "exit");
  return code === 0;
}
