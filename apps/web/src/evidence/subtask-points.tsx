import { describeBlame } from "@lazy/core/evidence/blame";
import { riskOfSubtask, type SubtaskRisk } from "@lazy/core/evidence/risks";
import { isRunning } from "@lazy/core/tasks/statuses";
import type { TaskSummary } from "@lazy/core/tasks/views";
import { CircleX, TriangleAlert, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { useLanes } from "@/clusters/use-lanes";
import { useOpenTask } from "@/tasks/open-task";
import { TaskLinks } from "@/tasks/task-links";
import { Point } from "./point";

const LANDED = {
  unchecked: ["Not checked", "landed with no passing check of its own."],
  flaky: ["Flaky check", "landed after both failing and passing on the same files."],
  not_final: ["Not declared", "landed although the agent had not called it done since its last feedback."],
  mended: ["Mended", "failed a check at first, and passed after a fix."],
} as const;

function useSubtasks(risk: SubtaskRisk): TaskSummary[] {
  const { children, left_unfinished, evidence } = useOpenTask().task;
  return [...children, ...left_unfinished].filter(
    (child) => riskOfSubtask(child, evidence.check_command !== null) === risk,
  );
}

/** Lazy's result, and beside it what the subtask's own agent said. */
function Failing({ subtask: { code, status, check } }: { subtask: TaskSummary }) {
  const { project, branch } = useOpenTask().task;
  const claim = useLanes().data?.lanes.find((lane) => lane.code === code)?.claim;
  return (
    <Point icon={CircleX} tone="bad" name="Subtask failed">
      <TaskLinks project={project} codes={[code]} />: its check failed, and it{" "}
      {status === "abandoned" ? "was closed" : isRunning(status) ? "is under way" : "has not landed"}.
      {check?.blame && ` ${describeBlame(check.blame, branch ?? "")}`}
      {claim && !check?.blame && (
        <p className="truncate text-faint" title={claim}>
          Its agent said: “{claim}”
        </p>
      )}
    </Point>
  );
}

export function FailingSubtasks(): ReactNode {
  return useSubtasks("failing").map((subtask) => <Failing key={subtask.id} subtask={subtask} />);
}

export function LandedSubtasks({ risk }: { risk: keyof typeof LANDED }): ReactNode {
  const { project } = useOpenTask().task;
  const codes = useSubtasks(risk).map(({ code }) => code);
  const [name, words] = LANDED[risk];
  const isRoutine = risk === "mended";
  return (
    codes.length > 0 && (
      <Point icon={isRoutine ? Wrench : TriangleAlert} tone={isRoutine ? "quiet" : "warn"} name={name}>
        <TaskLinks project={project} codes={codes} /> {words}
      </Point>
    )
  );
}
