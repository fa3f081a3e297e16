import { LazyError } from "@lazy/core/errors";
import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { assertConfirmed, confirmInput, removeProject } from "../projects/delete-project";
import { isMapped } from "./mapped";

export const deleteTeamInput = teamInput.extend(confirmInput.shape);

/** Deletes the team with its projects, keys and audit log. Its members keep their accounts. */
export async function deleteTeam(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof deleteTeamInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "own");
  if (isMapped(engine.env, team.slug))
    throw new LazyError(
      "forbidden",
      `Single sign-on puts people in ${team.slug}, and would make it again. Ask the operator to take it out of LAZY_OIDC_TEAMS first.`,
    );
  assertConfirmed(input, team.slug);
  await transact(engine, async (change) => {
    const { tx } = change;
    const where = { teamId: team.id };
    const removeProjects = async () => {
      for (const project of await tx.project.findMany({ where, orderBy: { id: "asc" } }))
        await removeProject(change, project);
    };
    await removeProjects();
    // The team's lock comes after those of projects and tasks. Once it is held, no project can be added.
    await tx.$executeRaw`SELECT 1 FROM "Team" WHERE id = ${team.id}::uuid FOR UPDATE`;
    await removeProjects();
    change.signal(...(await tx.membership.findMany({ where })).map(({ userId }) => topics.access(userId)));
    await tx.team.deleteMany({ where: { id: team.id } });
  });
  engine.log.info({ team: team.slug, by: caller.email }, "A team was deleted");
}
