import type { Reason } from "@lazy/core/errors";
import { isFailing } from "@lazy/core/evidence/checks";
import { isSeriousFlag } from "@lazy/core/evidence/flags";
import {
  describeUndeclared,
  isAboutCheck,
  riskOfSubtask,
  type Standing,
  standingOf,
} from "@lazy/core/evidence/risks";
import { isFinished } from "@lazy/core/tasks/statuses";
import { plural } from "@lazy/core/text/plural";
import clsx from "clsx";
import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  Clock,
  Info,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { LineCounts } from "@/changes/line-counts";
import { useOpenTask } from "@/tasks/open-task";
import { SubmitAnyway } from "@/tasks/submit-anyway";
import { LinkButton } from "@/ui/button";
import { SCROLLS } from "@/ui/scrolls";
import { WithCode } from "@/ui/with-code";
import { CheckPoint } from "./check-point";
import { FlagPoint } from "./flag-point";
import { Point } from "./point";
import { FailingSubtasks, LandedSubtasks } from "./subtask-points";
import { useOriginPoll } from "./use-origin-poll";

type Headline = { words: string; icon: LucideIcon; look: string; ink: string };

const PLAIN = { icon: Info, look: "bg-inset", ink: "text-faint" };

const HEADLINES: Record<Standing, Headline> = {
  blocked: { words: "Not ready to accept", icon: CircleAlert, look: "bg-bad/6", ink: "text-bad" },
  checking: { ...PLAIN, words: "The check has no result yet", icon: Clock },
  risky: {
    words: "Look at these before you accept",
    icon: TriangleAlert,
    look: "bg-warn/6",
    ink: "text-warn",
  },
  unproven: { ...PLAIN, words: "Nothing stands out, but this merge is not checked", icon: CircleDashed },
  proven: {
    words: "The check passed, and nothing stands out",
    icon: CircleCheck,
    look: "bg-good/6",
    ink: "text-good",
  },
};

function Reasons({ reasons, blocks }: { reasons: Reason[]; blocks: boolean }) {
  const messages = new Set(reasons.filter((reason) => !isAboutCheck(reason)).map(({ message }) => message));
  return [...messages].map((message) => (
    <Point
      key={message}
      icon={blocks ? Ban : TriangleAlert}
      tone={blocks ? "bad" : "warn"}
      name={blocks ? "In the way" : "Worth knowing"}
    >
      <p {...(message.length > 600 && SCROLLS)} className="max-h-40 overflow-y-auto whitespace-pre-wrap">
        <WithCode text={message} />
      </p>
    </Point>
  ));
}

/** Is this safe to land, and where must one look? Only what Lazy saw itself, the worst first. */
export function EvidencePanel(): ReactNode {
  const { task, path } = useOpenTask();
  const { check, flags } = task.evidence;
  const standing = standingOf(task);
  useOriginPoll(standing !== null);
  const hasChanges = task.diff_stat.files > 0;
  const isLanded = task.status === "complete";
  const hasFindings = check || flags.length > 0 || task.children.some((child) => child.check);
  // A plan has nothing to accept yet.
  const hasStanding = standing && (hasChanges || !task.planning);
  if (!hasStanding && !hasFindings && !isLanded) return null;
  const {
    words,
    icon: Icon,
    look,
    ink,
  } = standing
    ? HEADLINES[standing]
    : {
        ...PLAIN,
        words: isLanded
          ? "What it landed with"
          : task.status === "abandoned"
            ? "What Lazy saw"
            : "What Lazy has seen so far",
      };
  const hasRoom =
    !flags.some(({ code }) => isSeriousFlag(code)) && !task.children.some((child) => isFailing(child.check));
  // A subtask that fails has a line of its own, which says that it has not landed.
  const areAllNamed = task.children.every(
    (child) => isFinished(child.status) || riskOfSubtask(child, true) === "failing",
  );
  const warnings = task.accept_warnings.filter(({ code }) => code !== "unfinished_children" || !areAllNamed);
  const flagPoints = (serious: boolean) =>
    flags
      .filter(({ code }) => isSeriousFlag(code) === serious)
      .map((flag) => <FlagPoint key={flag.code} flag={flag} />);

  return (
    <section aria-label="Evidence" className="flex flex-col gap-2">
      <div className="overflow-hidden rounded-lg border">
        <div className={clsx("flex flex-wrap items-center gap-x-3 gap-y-1 py-1.5 pr-1.5 pl-3", look)}>
          <h2 className="flex min-h-7 flex-1 basis-64 items-center gap-2.5 font-semibold text-base">
            <Icon className={ink} />
            <span role="status">{words}</span>
          </h2>
          {hasChanges && (
            <>
              <p className="flex gap-2 text-faint text-xs max-sm:flex-1 max-sm:pl-6">
                {plural(task.diff_stat.files, "file")}
                <LineCounts {...task.diff_stat} />
              </p>
              <LinkButton href={`${path}/changes`}>Review changes</LinkButton>
            </>
          )}
        </div>
        <ul className="divide-y border-t empty:hidden">
          {(check || hasChanges) && <CheckPoint hasRoom={hasRoom} />}
          <Reasons reasons={task.accept_blockers} blocks />
          <FailingSubtasks />
          {flagPoints(true)}
          <LandedSubtasks risk="unchecked" />
          <LandedSubtasks risk="flaky" />
          <LandedSubtasks risk="not_final" />
          {standing && hasChanges && !task.final && (
            <Point icon={TriangleAlert} tone="warn" name="Not declared">
              {describeUndeclared(task)}
            </Point>
          )}
          <Reasons reasons={warnings} blocks={false} />
          {flagPoints(false)}
          <LandedSubtasks risk="mended" />
        </ul>
      </div>
      {standing && <SubmitAnyway />}
    </section>
  );
}
