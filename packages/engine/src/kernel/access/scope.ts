import { splitProjectName } from "@lazy/core/access/names";
import { allows, leastRole, type Need } from "@lazy/core/access/roles";
import { refuseScope, refuseWholeTeam } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import { looksLikeId } from "@lazy/core/tasks/codes";
import { referenceInput } from "@lazy/core/text/inputs";
import { nearest } from "@lazy/core/text/nearest";
import { isWorkOrPlan } from "@lazy/core/turns/kinds";
import type { Transaction, User } from "@lazy/db/client";
import { z } from "zod";
import type { Engine } from "../engine";
import type { Task } from "../task";
import { TASK_PARTS } from "../task";
import type { Person, Steerer, TurnCaller } from "./caller";
import { assertAllowed } from "./token-limits";
import { type ProjectScope, type TeamScope, visibleProjects, visibleTeams } from "./visible";

// People and agents reach rows only through this file and `visible.ts`. Another team's rows are "not found".

export const teamInput = z.object({ team: referenceInput });
export const projectInput = z.object({ project: referenceInput });
export const taskInput = projectInput.extend({ task: referenceInput });

export type { ProjectScope, TeamScope };
export type TaskScope = ProjectScope & { task: Task };

export async function findTeam(engine: Engine, caller: Person, slug: string, need: Need): Promise<TeamScope> {
  const scope = await findVisibleTeam(engine, caller, slug);
  assertAllowed(refuseWholeTeam(caller.limits));
  return authorise(caller, scope, need);
}

/** For work on those of the team's projects that the caller sees, which a token for one project may do too. */
export async function findVisibleTeam(engine: Engine, caller: Person, slug: string): Promise<TeamScope> {
  const [scope] = await visibleTeams(engine, caller, slug);
  if (scope) return scope;
  throw notFound(caller, slug, `Team ${slug} not found. Check the name, or ask for an invitation.`);
}

/** A token hears the same of every name outside its own, whether that exists or not. */
function notFound({ limits: { only } }: Person, name: string, message: string): LazyError {
  const isInside =
    !only || `${name.toLowerCase()}/`.startsWith(`${only}/`) || only.startsWith(`${name.toLowerCase()}/`);
  const outside = `Not found: this token is only for ${only}. Name that, or use another token.`;
  return new LazyError("not_found", isInside ? message : outside);
}

export async function findProject(
  engine: Engine,
  caller: Steerer,
  name: string,
  need: Need,
): Promise<ProjectScope> {
  if (caller.kind === "turn") return ownProject(caller, need);
  const parts = splitProjectName(name);
  const [scope] = parts ? await visibleProjects(engine, caller, parts) : [];
  if (scope) return authorise(caller, scope, need);
  throw notFound(caller, name, `Project ${name} not found. Give it as TEAM/NAME, of a team that you are in.`);
}

/** An agent sees one project, whatever it names. */
function ownProject(caller: TurnCaller, need: Need): ProjectScope {
  const role = isWorkOrPlan(caller.turn.kind) ? "member" : "viewer";
  if (!allows(role, need)) throw new LazyError("forbidden", "This turn may only read. Answer in words.");
  return { ...caller.scope, role };
}

/** A task by its id or its code. */
export function named(reference: string): { id: string } | { code: string } {
  return looksLikeId(reference) ? { id: reference } : { code: reference.toLowerCase() };
}

/** An agent acts only on its direct children. */
export function assertReach(caller: Steerer, task: Pick<Task, "id" | "code" | "parentId">): void {
  if (caller.kind !== "turn" || task.parentId === caller.task.id) return;
  const whose = task.id === caller.task.id ? "is your own task" : `is not a subtask of ${caller.task.code}`;
  throw new LazyError(
    "forbidden",
    `${task.code} ${whose}, and you may do this only to your direct subtasks. Use lazy_raise to ask for it.`,
  );
}

export async function findTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
  need: Need,
): Promise<TaskScope> {
  const scope = await findProject(engine, caller, input.project, need);
  const task = await taskIn(engine, scope, input);
  if (need !== "read") assertReach(caller, task);
  return { ...scope, task };
}

/** Like `findTask` for steering, but an agent may also name its own task. */
export async function findOwnOrOther(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<TaskScope & { isOwn: boolean }> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const task = await taskIn(engine, scope, input);
  const isOwn = caller.kind === "turn" && caller.task.id === task.id;
  if (!isOwn) assertReach(caller, task);
  return { ...scope, task, isOwn };
}

export async function taskIn(
  engine: Engine,
  { project }: ProjectScope,
  input: z.infer<typeof taskInput>,
): Promise<Task> {
  const task = await engine.db.task.findFirst({
    where: { projectId: project.id, ...named(input.task) },
    include: TASK_PARTS,
  });
  if (task) return task;
  const recent = await engine.db.task.findMany({
    where: { projectId: project.id },
    select: { code: true },
    orderBy: { createdAt: "desc" },
    take: 1000,
  });
  const meant = nearest(
    input.task.toLowerCase(),
    recent.map(({ code }) => code),
  );
  const next = meant ? `Did you mean ${meant}?` : "Look for it in the task list.";
  throw new LazyError("not_found", `Task ${input.task} not found in ${input.project}. ${next}`);
}

/** For actions that even the project's own admins may not take. */
export async function findAsTeamAdmin(engine: Engine, caller: Person, name: string): Promise<ProjectScope> {
  const scope = await findProject(engine, caller, name, "read");
  await findTeam(engine, caller, scope.team.slug, "administer");
  return scope;
}

/** Those of these people who can still run the team's tasks. */
export async function whoCanSteer(db: Transaction, teamId: string, userIds: string[]): Promise<User[]> {
  const members = await db.membership.findMany({
    where: { teamId, userId: { in: userIds } },
    include: { user: true },
  });
  return members.filter(({ role }) => allows(role, "steer")).map(({ user }) => user);
}

function authorise<Scope extends TeamScope>({ limits }: Person, scope: Scope, need: Need): Scope {
  assertAllowed(refuseScope(limits, need));
  if (allows(scope.role, need)) return scope;
  throw new LazyError(
    "forbidden",
    `This needs the role ${leastRole(need)} in ${scope.team.slug}, and yours is ${scope.role}. Ask one of the team's ${need === "own" ? "owners" : "admins"}.`,
  );
}

/** Finds these tasks in one query, and returns them in the order given. */
export async function findTasks(
  engine: Engine,
  caller: Steerer,
  input: { project: string; tasks: string[] },
  need: Need,
): Promise<Pick<Task, "id" | "code" | "parentId">[]> {
  const scope = await findProject(engine, caller, input.project, need);

  const found = await engine.db.task.findMany({
    where: { projectId: scope.project.id, OR: input.tasks.map(named) },
    select: { id: true, code: true, parentId: true },
  });
  const byName = new Map(found.flatMap((task) => [task.id, task.code].map((name) => [name, task] as const)));
  const tasks = [];
  for (const name of input.tasks)
    tasks.push(byName.get(name.toLowerCase()) ?? (await taskIn(engine, scope, { ...input, task: name })));
  if (need !== "read") for (const task of tasks) assertReach(caller, task);
  return tasks;
}
