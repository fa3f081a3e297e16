import type { TaskView } from "@lazy/core/tasks/views";
import { ChevronDown } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { useKey } from "@/ui/keys";

// The URL says which part of the work is shown: `?turn=3`, `?since=3`, `?since=review`, or nothing for all of
// it.

const SINCE_REVIEW = "?since=review";

export function useScope(): { from_turn?: number; to_turn?: number; sinceReview?: boolean } {
  const parameters = useSearchParams();
  if (parameters.get("since") === "review") return { sinceReview: true };
  const [turn, since] = ["turn", "since"].map((name) =>
    Number(/^\d{1,6}$/.exec(parameters.get(name) ?? "")?.[0]),
  );
  if (turn) return { from_turn: turn, to_turn: turn };
  return since ? { from_turn: since } : {};
}

function turnsThatCommitted({ turns, head }: TaskView): number[] {
  return turns
    .filter(
      ({ kind, head_before }, at) => kind === "work" && head_before !== (turns[at + 1]?.head_before ?? head),
    )
    .map(({ sequence }) => sequence);
}

export function ScopeSelect(): ReactNode {
  const { task } = useOpenTask();
  const { from_turn, to_turn, sinceReview } = useScope();
  const value = sinceReview
    ? SINCE_REVIEW
    : to_turn
      ? `?turn=${to_turn}`
      : from_turn
        ? `?since=${from_turn}`
        : "";
  const isByFile = useSearchParams().has("by-file");
  const show = (next: string) =>
    history.replaceState(null, "", location.pathname + next + (isByFile ? `${next ? "&" : "?"}by-file` : ""));
  // No review mark is recorded for someone who may only read.
  const offersReview = sinceReview || (task.turns.length > 1 && task.actions.length > 0);
  useKey(
    offersReview ? "l" : undefined,
    () => show(sinceReview ? "" : SINCE_REVIEW),
    offersReview ? "Changes since my last review" : undefined,
  );

  const names = new Map([["", "All changes"]]);
  if (offersReview) names.set(SINCE_REVIEW, "Since my last review");
  for (const turn of turnsThatCommitted(task)) names.set(`?turn=${turn}`, `Turn ${turn}`);
  if (!names.has(value)) names.set(value, `${to_turn ? "Turn" : "Since turn"} ${from_turn}`);
  return (
    <div className="relative shrink-0">
      <select
        aria-label="Changes to show"
        className="control field-sizing-content h-7 appearance-none py-0 pr-7 font-medium pointer-coarse:h-9"
        value={value}
        onChange={({ target }) => show(target.value)}
      >
        {[...names].map(([address, name]) => (
          <option key={address} value={address}>
            {name}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2 my-auto text-faint" />
    </div>
  );
}
