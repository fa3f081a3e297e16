import { isCluster } from "@lazy/core/clusters/children";
import { EFFORTS, type Effort, RUNNERS } from "@lazy/core/settings/agents";
import type { TaskSummary, TaskView } from "@lazy/core/tasks/views";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import type { Draft } from "@/client/use-draft";
import { usePlace } from "@/client/use-place";
import { options, SelectField, TextField, VERBATIM } from "@/ui/field";

export function chosenAgent({ typed }: Draft): {
  agent?: string;
  model?: string;
  effort?: Effort;
  runner?: string;
} {
  return {
    agent: typed("agent") || undefined,
    model: typed("model")?.trim() || undefined,
    effort: EFFORTS.find((effort) => effort === typed("effort")),
    runner: typed("runner") || undefined,
  };
}

type Current = Pick<TaskView, "type"> & Partial<Pick<TaskView, "agent" | "model" | "effort" | "runner">>;

/** Three cells of a grid, and a fourth where there are connectors. Each shows what applies if it is left alone. */
export function AgentFields({
  fields,
  task,
  parent,
}: {
  fields: Draft;
  task: Current;
  parent?: TaskSummary | undefined;
}): ReactNode {
  const project = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project })).data;
  const connectors = useQuery(useTRPC().connectors.ofTeam.queryOptions({ team: usePlace().team })).data ?? [];
  // A cluster's child runs on its driver's profile.
  const like = parent && isCluster(parent) ? parent : task;
  const usual = like.agent ?? project?.agents_by_type[like.type] ?? project?.default_agent;
  const name = fields.typed("agent") || usual;
  const profile = project?.agents.find((agent) => agent.name === name);
  const own = name === usual ? task : undefined;
  const left = task.agent ? "Keep" : "Default";
  return (
    <>
      <SelectField label="Agent" title={profile?.description} {...fields.bind("agent")}>
        <option value="">{`${left} (${usual ?? "…"})`}</option>
        {options(project?.agents.map((agent) => agent.name) ?? [])}
      </SelectField>
      <TextField
        label="Model"
        optional
        placeholder={own?.model ?? profile?.model ?? "The agent's own"}
        {...VERBATIM}
        {...fields.bind("model")}
      />
      <SelectField label="Effort" {...fields.bind("effort")}>
        <option value="">{`${own?.effort ? "Keep" : "Default"} (${own?.effort ?? profile?.effort ?? "…"})`}</option>
        {options(EFFORTS)}
      </SelectField>
      {(connectors.length > 0 || task.runner || profile?.runner === "connector") && (
        <SelectField label="Runner" {...fields.bind("runner")}>
          <option value="">
            {task.runner ? `Keep (${task.runner})` : `Default (${profile?.runner ?? "…"})`}
          </option>
          {options([...RUNNERS, ...new Set(connectors.map((connector) => connector.name))])}
        </SelectField>
      )}
    </>
  );
}
