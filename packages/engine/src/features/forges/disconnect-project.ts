import { LazyError } from "@lazy/core/errors";
import { wordsOf } from "@lazy/forge/forges";
import type { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { detachIfUnreachable } from "../pulls/detach-pull";

export async function disconnectProject(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<void> {
  const scope = await findProject(engine, caller, input.project, "administer");
  const projectId = scope.project.id;
  await transact(engine, async (change) => {
    await lockProject(change, projectId);
    const link = await change.tx.forgeLink.findUnique({ where: { projectId } });
    if (!link) return;
    await requireNoPulls(change, link);
    await change.tx.forgeLink.delete({ where: { projectId } });
    await audit(
      change,
      scope,
      caller,
      "forge.disconnected",
      `${link.repository} on ${wordsOf(link.forge).name}`,
    );
    change.signal(topics.project(projectId));
  });
}

/** Lets go of the pull requests that cannot be reached, and refuses while the locked project has any other. */
export async function requireNoPulls(
  change: Change,
  { projectId, forge }: { projectId: string; forge: string },
): Promise<void> {
  const where = { projectId, pullState: { not: null } };
  for (const { id } of await change.tx.task.findMany({ where, select: { id: true } }))
    await detachIfUnreachable(change, await lockTask(change, id));
  const codes = (await change.tx.task.findMany({ where, take: 10 })).map(({ code }) => code);
  if (!codes.length) return;
  throw new LazyError(
    "busy",
    `These tasks have ${wordsOf(forge).pull}s: ${codes.join(", ")}. Accept or close them first.`,
  );
}
