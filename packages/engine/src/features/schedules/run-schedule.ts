import { LazyError } from "@lazy/core/errors";
import type { z } from "zod";
import { act, type Receipt } from "../../kernel/access/act";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { scheduleIn, type scheduleInput } from "./find-schedule";
import { fetchRunBase, startRun, whyRunIsSkipped } from "./make-run";

/** One run now, as the caller's own start, paused or not. The next one stays due when it was. */
export async function runSchedule(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof scheduleInput>,
): Promise<Receipt> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const seen = await scheduleIn(engine.db, scope.project.id, input.name);
  const base = await fetchRunBase(engine, scope.project, seen);
  return act(engine, caller, scope, async (change) => {
    const skipped = await whyRunIsSkipped(change, seen, { isByPerson: caller.actor === "human" });
    if (skipped) throw new LazyError(skipped.code, `${seen.name} was not run. ${skipped.message}`);
    const { id, version, nextAt } = await scheduleIn(change.tx, scope.project.id, input.name);
    if (id !== seen.id || version !== seen.version)
      throw new LazyError("busy", `${seen.name} has just been changed. Look at it, and run it again.`);
    if (nextAt) await change.tx.schedule.update({ where: { id }, data: { problem: null } });
    return startRun(change, seen, { person: caller, base, dueAt: null });
  });
}
