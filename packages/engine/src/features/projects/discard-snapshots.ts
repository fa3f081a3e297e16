import type { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";

/** The generation is part of every snapshot's key, so no run that is claimed from now on gets an earlier one. */
export async function discardSnapshots(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<void> {
  const scope = await findProject(engine, caller, input.project, "administer");
  await transact(engine, async (change) => {
    const data = { snapshotGeneration: { increment: 1 } };
    await change.tx.project.update({ where: { id: scope.project.id }, data, select: { id: true } });
    await audit(change, scope, caller, "snapshots.discarded", "");
  });
}
