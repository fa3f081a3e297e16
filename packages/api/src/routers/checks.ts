import { listChecks, readCheck, readCheckInput } from "@lazy/engine/features/checks/read-check";
import { startCheck } from "@lazy/engine/features/checks/start-check";
import { stopCheck } from "@lazy/engine/features/checks/stop-check";
import { taskInput } from "@lazy/engine/kernel/access/scope";
import { actingOnce, asPerson, person, router, send } from "../procedures";

export const checks = router({
  start: send(taskInput).mutation(actingOnce(startCheck)),
  stop: person.input(taskInput).mutation(asPerson(stopCheck)),
  read: person.input(readCheckInput).query(asPerson(readCheck)),
  list: person.input(taskInput).query(asPerson(listChecks)),
});
