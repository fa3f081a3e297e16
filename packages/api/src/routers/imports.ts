import { importTasks, importTasksInput } from "@lazy/engine/features/imports/import-tasks";
import { previewImport } from "@lazy/engine/features/imports/preview-import";
import { importInput } from "@lazy/engine/features/imports/read-import";
import { listLabels } from "@lazy/engine/features/issues/read-labelled";
import { projectInput } from "@lazy/engine/kernel/access/scope";
import { actingOnce, asPerson, person, router, send } from "../procedures";

export const imports = router({
  labels: person.input(projectInput).query(asPerson(listLabels)),
  // It writes nothing, but a query's input may have to fit in an address.
  preview: person.input(importInput).mutation(asPerson(previewImport)),
  create: send(importTasksInput).mutation(async (call) => (await actingOnce(importTasks)(call)).result),
});
