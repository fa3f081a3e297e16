import { LazyError, type Reason } from "@lazy/core/errors";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import { nameSome } from "@lazy/core/text/name-some";
import type { ForgeLink, Project, Transaction } from "@lazy/db/client";
import { takenElsewhere } from "../../branches/neighbours";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import type { ProjectScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { type NewLink, saveLink } from "../forges/links";

export type OriginFields = Pick<
  Project,
  "origin" | "originSetByOperator" | "sealedOriginToken" | "deployKeyId"
>;

export function originChanged(): LazyError {
  return new LazyError(
    "busy",
    "The project's origin or its branches have just changed, so nothing was saved. Look at it, and try again.",
  );
}

export function countLanded(db: Transaction, projectId: string): Promise<number> {
  return db.accept.count({ where: { state: "landed", task: { projectId, parentId: null } } });
}

/** `landed` and `link` are the count of accepts and the forge's link from before the test. */
type Tested = { fields: OriginFields; landed: number; link: ForgeLink | null; newLink: NewLink | undefined };

/** Stores an origin that has passed its test, unless what the test relied on has changed. */
export function saveOrigin(
  engine: Engine,
  caller: Person,
  scope: ProjectScope,
  { fields, landed, link, newLink }: Tested,
): Promise<Project> {
  const { id, origin, sealedOriginToken, deployKeyId } = scope.project;
  return transact(engine, async (change) => {
    const { tx } = change;
    await lockProject(change, id);
    const asTested = { id, origin, sealedOriginToken, deployKeyId };
    if (!(await tx.project.count({ where: asTested }))) throw originChanged();
    const linkNow = await tx.forgeLink.findUnique({ where: { projectId: id } });
    const accessOf = (one: ForgeLink | null) =>
      [one?.repositoryId, one?.installationId, one?.sealedToken].join();
    if (accessOf(linkNow) !== accessOf(link)) throw originChanged();
    const project = await tx.project.update({ where: { id }, data: fields });
    if (newLink) await saveLink(change, id, newLink);
    if (fields.origin !== origin) {
      await assertNoneLanding(tx, id);
      if ((await countLanded(tx, id)) !== landed) throw originChanged();
      await assertNoSharedBranch(tx, id);
    }
    if (deployKeyId) await tx.deployKey.deleteMany({ where: { id: deployKeyId, projects: { none: {} } } });
    const isRenewed = newLink && newLink.sealedToken !== link?.sealedToken;
    const detail = describeChange(scope.project, fields) + (isRenewed ? "; a new token for its forge" : "");
    await audit(change, scope, caller, "project.origin_changed", detail);
    await change.enqueue("project.tidy", id);
    change.signal(topics.project(id));
    return project;
  });
}

/**
 * Its commit could still reach the old origin. An accept that waits for a dead origin cannot be withdrawn, so it
 * is let through: it then looks for its commit on the new one, and pushes it there.
 */
async function assertNoneLanding(tx: Transaction, projectId: string): Promise<void> {
  const accepts = await tx.accept.findMany({
    where: { state: "landing", begunAt: { not: null }, task: { projectId, parentId: null } },
    select: { reasons: true, task: { select: { code: true } } },
  });
  const landing = accepts
    .filter(({ reasons }) => !(reasons as Reason[]).some(({ code }) => code === "origin_unreachable"))
    .map(({ task }) => task.code);
  if (landing.length)
    throw new LazyError(
      "busy",
      `An accept is landing on the present origin: ${nameSome(landing)}. Wait for it or withdraw it, then try again.`,
    );
}

/** The new address may be that of another project, whose tasks have branches there. */
async function assertNoSharedBranch(tx: Transaction, projectId: string): Promise<void> {
  const branches = await tx.branch.findMany({
    where: { projectId, originHead: { not: null }, task: { status: { notIn: FINISHED_STATUSES } } },
    select: { name: true, adoptedName: true },
  });
  const names = branches.map(({ name, adoptedName }) => adoptedName ?? name);
  const taken = await takenElsewhere(tx, projectId, names);
  if (taken.length)
    throw new LazyError(
      "taken",
      `Another project on that origin has a task on ${nameSome(taken)}, and so has this one. Two agents must not share a branch: accept or close this project's task first.`,
    );
}

function describeChange(before: OriginFields, after: OriginFields): string {
  const fate = (name: string, was: string | null, is: string | null) =>
    was === is ? [] : [is ? `a new ${name}` : `the ${name} dropped`];
  return [
    before.origin === after.origin
      ? after.origin
      : `from ${before.origin ?? "hosted by Lazy"} to ${after.origin}`,
    ...fate("token", before.sealedOriginToken, after.sealedOriginToken),
    ...fate("deploy key", before.deployKeyId, after.deployKeyId),
  ].join("; ");
}
