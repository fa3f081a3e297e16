import { offersSubmit } from "@lazy/core/accept/origin-reasons";
import { isLivePull } from "@lazy/core/forge/pull-states";
import { useOpenTask } from "./open-task";

/** Whether a submit would push anything, and whether it is the way on because the origin refused an accept. */
export function useSubmitOffer(): { isOffered: boolean; isWayOn: boolean } {
  const { task } = useOpenTask();
  const isOffered =
    task.actions.includes("submit") &&
    !isLivePull(task.pull_request) &&
    task.diff_stat.files > 0 &&
    task.submitted_branch?.unpushed !== false;
  const wasRefused = task.accept_warnings.some(offersSubmit);
  return { isOffered, isWayOn: isOffered && (wasRefused || task.submitted_branch !== null) };
}
