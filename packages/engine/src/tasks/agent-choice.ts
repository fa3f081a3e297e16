import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { AgentProfile, Effort } from "@lazy/core/settings/agents";
import { type AgentChoice, chooseAgent } from "@lazy/core/settings/choose-agent";
import { effortSchema, modelSchema } from "@lazy/core/settings/schema";
import { lineInput } from "@lazy/core/text/inputs";
import type { Project, Task } from "@lazy/db/client";
import { z } from "zod";
import type { Engine } from "../engine";
import { readCapacity } from "../install/runners-online";
import { modelAccess } from "../model-keys/model-access";
import { settingsOf } from "../projects/refresh-project";

export const agentChoiceInput = z.object({
  agent: lineInput(LIMITS.nameChars).optional(),
  model: modelSchema.optional(),
  effort: effortSchema.optional(),
});

export function choiceOf(task: Task): AgentChoice {
  return { agent: task.agent, model: task.model, effort: task.effort as Effort | null };
}

/** The profile for the next turn. Refuses now, while someone is listening, if that turn could only fail. */
export async function runnableAgent(
  engine: Engine,
  project: Project,
  choice: AgentChoice,
): Promise<AgentProfile> {
  const profile = chooseAgent(settingsOf(project), choice);
  const [capacity] = await Promise.all([readCapacity(engine), modelAccess(engine, project, profile.harness)]);
  if (capacity.kind === "no_sandbox") throw new LazyError("no_sandbox", capacity.problem);
  return profile;
}
