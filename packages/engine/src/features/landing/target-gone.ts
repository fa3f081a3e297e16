import { targetGone } from "@lazy/core/accept/origin-reasons";
import type { Engine } from "../../kernel/engine";
import { type Landing, type Round, refuse } from "./landing";

/** The origin lacks the accept's target. If that was its default branch, the accept has moved to the new one. */
export async function refuseUnlessRenamed(engine: Engine, accept: Landing): Promise<Round> {
  const { id, target } = accept;
  if (!(await engine.db.accept.count({ where: { id, target } }))) return { retryInMs: 0 };
  return refuse(engine, accept, [accept], targetGone(target));
}
