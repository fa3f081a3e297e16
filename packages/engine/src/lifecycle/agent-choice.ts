import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { runnerNameInput } from "@lazy/core/runner/connectors";
import type { AgentProfile, Effort } from "@lazy/core/settings/agents";
import { type AgentChoice, changeChoice, chooseAgent, usualAgent } from "@lazy/core/settings/choose-agent";
import type { Settings } from "@lazy/core/settings/schema";
import { effortSchema, modelSchema } from "@lazy/core/settings/values";
import type { TaskType } from "@lazy/core/tasks/views";
import { lineInput } from "@lazy/core/text/inputs";
import type { Project } from "@lazy/db/client";
import { z } from "zod";
import { chooseRunner } from "../connections/choose-runner";
import { modelAccess } from "../connections/model-access";
import type { Engine } from "../kernel/engine";
import { requireRoom } from "../kernel/files/repository-room";
import { readCapacity } from "../kernel/runners-online";
import { settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";

export const agentChoiceInput = z.object({
  agent: lineInput(LIMITS.nameChars).optional().describe("One of the project's agent profiles."),
  model: modelSchema.optional(),
  effort: effortSchema.optional().describe("low, medium, high, xhigh or max."),
  runner: runnerNameInput
    .optional()
    .describe("hosted, connector, or the name of one connector. inherit follows the agent's profile again."),
});

export type ChoiceChange = z.infer<typeof agentChoiceInput>;

/** The task's own choice after this change, and the profile that a turn would then get. */
export function agentAfter(
  settings: Settings,
  { agent, model, effort, type }: Pick<Task, "agent" | "model" | "effort" | "type">,
  change: ChoiceChange = {},
): { choice: AgentChoice; profile: AgentProfile } {
  // Naming the profile that the task would get anyway does not count as a switch.
  const current = agent ?? (change.agent === usualAgent(settings, type as TaskType) ? change.agent : null);
  const choice = changeChoice({ agent: current, model, effort: effort as Effort | null }, change);
  return { choice, profile: chooseAgent(settings, choice, type as TaskType) };
}

export function runsOnConnector(task: Pick<Task, "runner">, profile: AgentProfile): boolean {
  return (task.runner ?? profile.runner) === "connector";
}

/** Refuses a turn that could only fail, while the caller is still there to be told. */
export async function assertRunnable(
  engine: Engine,
  project: Project,
  task: Pick<Task, "agent" | "model" | "effort" | "type" | "runner"> & { id?: string },
  owner: { userId: string | null },
  change?: ChoiceChange,
): Promise<void> {
  const { profile } = agentAfter(settingsOf(engine, project), task, change);
  const chooser = { teamId: project.teamId, userId: owner.userId };
  const chosen = await chooseRunner({ tx: engine.db, now: engine.now() }, chooser, change?.runner);
  if (runsOnConnector({ ...task, ...chosen }, profile)) return void (await requireRoom(engine, project.id));
  const [capacity] = await Promise.all([
    readCapacity(engine),
    modelAccess(engine, project, profile, { ownerId: owner.userId, taskId: task.id }),
    requireRoom(engine, project.id),
  ]);
  if (capacity.kind === "no_sandbox") throw new LazyError("no_sandbox", capacity.problem);
}
