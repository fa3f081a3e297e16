import type { Engine } from "../../kernel/engine";
import { moveConversations } from "../../kernel/files/move-conversations";
import { beat, keepPulse } from "../../kernel/pulse";
import { priceNewlyListed } from "../../runs/ledger";
import { isSetupNeeded, setUpUnattended, setupLink } from "../accounts/first-run";
import { startSignOn } from "../sign-on/start-sign-on";
import { reseal } from "./reseal";

/** What a web process does before its first request. */
export async function startServing(engine: Engine): Promise<{ stop(): void }> {
  await moveConversations(engine);
  await priceNewlyListed(engine);
  await setUpUnattended(engine);
  await startSignOn(engine);
  if (engine.secrets.previous) {
    const result = await reseal(engine);
    const next = result.unreadable
      ? "Some stored secrets open with neither key. Check LAZY_SECRET_KEY_PREVIOUS"
      : "All stored secrets use the new key. LAZY_SECRET_KEY_PREVIOUS can go once the running turns have ended";
    engine.log.warn(result, next);
  }
  if (await isSetupNeeded(engine)) {
    // Nobody can sign in without this link, so no log level hides it.
    const log = engine.log.child({}, { level: "info" });
    log.info({ setupLink: setupLink(engine) }, "Open this link to set up the operator's account");
  }
  await beat(engine, "web");
  return { stop: keepPulse(engine, "The pulse", () => beat(engine, "web")) };
}
