import { type CheckSummary, describeCheck, isFailing } from "@lazy/core/evidence/checks";
import { FLAG_NAMES, isSeriousFlag } from "@lazy/core/evidence/flags";
import type { TaskSummary } from "@lazy/core/tasks/views";
import { CircleCheck, CircleX, Clock, Flag, History, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { INKS } from "./point";

export function checkLook(check: CheckSummary): { icon: LucideIcon; tone: keyof typeof INKS; word: string } {
  if (isFailing(check)) return { icon: CircleX, tone: "bad", word: "Failed" };
  if (check.state === "running") return { icon: Clock, tone: "warn", word: "Running" };
  if (check.state === "outdated") return { icon: History, tone: "warn", word: "Outdated" };
  return check.flaky
    ? { icon: TriangleAlert, tone: "warn", word: "Flaky" }
    : { icon: CircleCheck, tone: "good", word: "Passed" };
}

const MARK = "inline-flex shrink-0 items-center gap-1 whitespace-nowrap text-soft text-xs";

/** `isBare` is for a column that is headed "Check". */
export function CheckMark({ check, isBare }: Pick<TaskSummary, "check"> & { isBare?: boolean }): ReactNode {
  if (!check) return null;
  const { icon: Icon, tone, word } = checkLook(check);
  return (
    <span title={`The check ${describeCheck(check)}.`} className={MARK}>
      <Icon className={INKS[tone]} />
      {isBare ? word : `Check ${word.toLowerCase()}`}
    </span>
  );
}

/** A list names the serious flags only: the first, and how many more. */
export function FlagMark({ flags }: Pick<TaskSummary, "flags">): ReactNode {
  const names = flags.filter(isSeriousFlag).map((code) => FLAG_NAMES[code]);
  if (names.length === 0) return null;
  return (
    <span title={names.join(", ")} className={MARK}>
      <Flag className="text-warn" />
      {names[0]}
      {names.length > 1 && ` +${names.length - 1}`}
    </span>
  );
}
