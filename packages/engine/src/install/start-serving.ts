import { PULSE_EVERY_MS } from "@lazy/core/turns/leases";
import type { Engine } from "../engine";
import { repeat } from "../repeat";
import { isSetupNeeded, setUpUnattended, setupLink } from "./first-run";
import { beat } from "./pulse";

/** What a web process does before its first request. */
export async function startServing(engine: Engine): Promise<{ stop(): void }> {
  await setUpUnattended(engine);
  if (await isSetupNeeded(engine)) {
    // Nobody can sign in without this link, so no log level hides it.
    const log = engine.log.child({}, { level: "info" });
    log.info({ setupLink: setupLink(engine) }, "Open this link to set up the operator's account");
  }
  await beat(engine, "web");
  return { stop: repeat(engine, "The pulse", PULSE_EVERY_MS, () => beat(engine, "web")) };
}
