import type { AdoptableView } from "@lazy/core/forge/views";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { takenElsewhere } from "../../branches/neighbours";
import { withForge } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { landingBranches } from "../pulls/landing-branches";

/** The open pull requests that may be adopted, and that no task has yet. */
export async function listAdoptable(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<AdoptableView> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const projectId = project.id;
  const link = await engine.db.forgeLink.findUnique({ where: { projectId } });
  if (!link) return { forge: null, pulls: [] };
  const { forge, open } = await withForge(engine, link, async (one) => ({
    forge: one.name,
    open: await one.listPulls(),
  }));
  const names = { in: open.map(({ branch }) => branch) };
  const taken = await engine.db.branch.findMany({
    where: {
      projectId,
      OR: [{ name: names }, { adoptedName: names, task: { status: { notIn: FINISHED_STATUSES } } }],
    },
    select: { name: true, adoptedName: true },
  });
  const barred = new Set([
    ...(await landingBranches(engine.db, project, names.in)).keys(),
    ...(await takenElsewhere(engine.db, projectId, names.in)),
    ...link.protectedBranches,
    ...taken.flatMap(({ name, adoptedName }) => [name, adoptedName]),
  ]);
  const pulls = open
    .filter(({ isFork, branch }) => !isFork && !barred.has(branch))
    .map(({ number, url, title, author, branch, target }) => ({
      number,
      url,
      title,
      author: author.login,
      branch,
      target,
    }));
  return { forge, pulls };
}
