import { LazyError } from "@lazy/core/errors";
import { readWanted, type Wanted } from "@lazy/core/forge/adoption";
import type { Pull } from "@lazy/core/forge/facts";
import { type ForgeWords, pullRef } from "@lazy/core/forge/words";
import type { ForgeLink, Project } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import { wordsOf } from "@lazy/forge/forges";
import { assertNotTakenElsewhere } from "../../branches/neighbours";
import type { OpenOrigin } from "../../branches/origin/origin";
import { refreshProject } from "../../branches/origin/refresh-project";
import { withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import { type FoundPull, withSettledComments } from "../pulls/attach-pull";
import { landingBranches } from "../pulls/landing-branches";

/** A person's branch that may be adopted, as the origin has it now. */
export type Work = {
  project: Project;
  origin: OpenOrigin;
  branch: string;
  head: string;
  /** Its open pull request, with its forge's words. */
  pull: (FoundPull & { forge: ForgeWords }) | null;
};

/** Finds what `text` names, or says why it cannot be adopted. */
export async function findWork(engine: Engine, project: Project, text: string): Promise<Work> {
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: project.id } });
  const wanted = readWanted(text, link?.webUrl ?? null, link ? wordsOf(link.forge) : undefined);
  if (!link) return findOnOrigin(engine, project, wanted, null);
  return withForge(engine, link, (forge) => findOnOrigin(engine, project, wanted, { forge, link }));
}

async function findOnOrigin(
  engine: Engine,
  seen: Project,
  wanted: Wanted,
  linked: { forge: Forge; link: ForgeLink } | null,
): Promise<Work> {
  const forge = linked?.forge;
  const named = forge && "number" in wanted ? await readAdoptable(forge, wanted.number) : null;
  const names = "branches" in wanted ? wanted.branches : [named?.branch ?? ""];
  await assertNoTasksBranch(engine, seen.id, names);
  await assertNotTakenElsewhere(engine.db, seen.id, names);

  const { project, origin } = await refreshProject(engine, seen);
  const branch = names.find((name) => origin.branches.includes(name));
  const head = branch && (await origin.fetchCopy(branch));
  if (!branch || !head) {
    const hint =
      !forge && /^[#!]?\d+$/.test(names[0] ?? "")
        ? " A pull request's number needs a project that is connected to its forge."
        : "";
    throw new LazyError(
      "not_found",
      `The origin has no branch ${names[0]}. Check the name, or push the branch first.${hint}`,
    );
  }
  const kind =
    (await landingBranches(engine.db, project, [branch])).get(branch) ??
    ((await forge?.isProtected(branch)) && "a protected branch");
  if (kind)
    throw new LazyError(
      "invalid",
      `${branch} is ${kind}, so no agent's commits may be pushed to it. Create a task that lands on it instead.`,
    );

  const work = { project, origin, branch, head, pull: null };
  const number = named?.number ?? (await forge?.findPull(branch));
  if (!linked || !number) return work;
  const pull = named ?? (await readAdoptable(linked.forge, number));
  return {
    ...work,
    pull: {
      ...(await withSettledComments(linked.forge, linked.link, pull)),
      forge: wordsOf(linked.link.forge),
    },
  };
}

async function readAdoptable(forge: Forge, number: number): Promise<Pull> {
  const kind = await forge.kindOf(number);
  const ref = pullRef(forge, number);
  if (!kind) {
    // A forge hides a repository that Lazy has lost access to in the same way, and this call then says so.
    await forge.repository();
    throw new LazyError(
      "not_found",
      `${forge.name} has no ${forge.pull} ${ref} in this repository. Check the number; a branch of that name is refs/heads/${number}.`,
    );
  }
  if (kind === "issue")
    throw new LazyError(
      "invalid",
      `#${number} is an issue, not a ${forge.pull}. To have an agent take it up, write @lazy and a request on it.`,
    );
  const pull = await forge.readPull(number);
  if (pull.isFork)
    throw new LazyError(
      "invalid",
      `${ref} comes from a fork, and Lazy adopts no fork's ${forge.pull}. If you trust its commits, push them to a branch of this repository, and adopt that.`,
    );
  if (pull.state === "merged")
    throw new LazyError("wrong_status", `${ref} is merged already. Create a task for further work.`);
  if (pull.state === "closed")
    throw new LazyError("wrong_status", `${ref} is closed. Reopen it on ${forge.name}, then adopt it.`);
  return pull;
}

async function assertNoTasksBranch({ db }: Engine, projectId: string, names: string[]): Promise<void> {
  const own = await db.branch.findFirst({
    where: { projectId, name: { in: names } },
    select: { name: true, task: { select: { code: true } } },
  });
  if (own)
    throw new LazyError(
      "taken",
      `${own.name} is the branch of Lazy's own task ${own.task.code}. Go on with that task: unblock, submit or reopen it.`,
    );
}
