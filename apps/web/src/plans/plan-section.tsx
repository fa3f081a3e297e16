import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { Markdown } from "@/ui/markdown";
import { FoldedSection, Section } from "@/ui/section";

/** The plan that waits for a decision. */
export function PlanSection(): ReactNode {
  const { task } = useOpenTask();
  if (!task.planning || !task.plan) return null;
  const isFirst = task.turns.find(({ kind }) => kind === "plan")?.sequence === task.plan.turn;
  const about = task.plan_ready
    ? `No work begins until you approve it. To change it, ${task.cluster_progress ? "edit the children or " : ""}write a correction below.`
    : task.ending === "needs_input"
      ? "It is not ready to approve until the agent has had an answer to its question."
      : "A later turn has not finished its changes to this plan.";
  return (
    <Section title={isFirst ? "Plan" : `Plan, as of turn ${task.plan.turn}`} about={about}>
      <Markdown text={task.plan.text} />
    </Section>
  );
}

/** The plan, once it is behind the task. */
export function EarlierPlan(): ReactNode {
  const { task } = useOpenTask();
  if (task.planning || !task.plan) return null;
  return (
    <FoldedSection title="Plan" gist={`From turn ${task.plan.turn}`}>
      <Markdown text={task.plan.text} />
    </FoldedSection>
  );
}
