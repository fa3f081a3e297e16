import type { TurnView } from "@lazy/core/tasks/views";
import type { TranscriptEntry } from "@lazy/core/turns/transcript";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { SentFiles } from "@/attachments/sent-files";
import { Markdown } from "@/ui/markdown";
import { Ago } from "@/ui/time";
import { Fold, Verbatim } from "./fold";
import { Steps } from "./steps";
import { toSteps } from "./to-steps";
import { TurnEnd } from "./turn-end";

function origin({ cause, actor, started_by, owner_name }: TurnView): string {
  if (cause === "crash") return `resumed by ${started_by} after a crash`;
  if (cause === "child_added") return `woken by ${started_by} for a new child`;
  if (cause === "comment") return `woken by ${started_by} for review comments`;
  if (cause === "ci") return `woken by ${started_by} for failed checks`;
  const verbs: Partial<Record<TurnView["cause"], string>> = {
    ask: "asked",
    resume: "resumed",
    sync: "a sync's conflict, started",
    review: "a review, started",
    auto_review: "a review, started",
    auto_fix: "sent the review's findings",
  };
  const verb = verbs[cause] ?? "started";
  return `${verb} by ${started_by}${actor === "agent" ? `, for ${owner_name}` : ""}`;
}

export function Turn({
  turn,
  entries,
  cut,
}: {
  turn: TurnView;
  entries: TranscriptEntry[];
  cut: boolean;
}): ReactNode {
  const promptLine = (
    <>
      <ScrollText className="text-faint" />
      <span className="font-medium">Exact prompt</span>
    </>
  );
  return (
    <section aria-label={`Turn ${turn.sequence}`} className="flex flex-col gap-1.5">
      <header className="mb-1 flex items-baseline gap-2 border-b pb-2">
        <h2 className="shrink-0 font-semibold text-base">Turn {turn.sequence}</h2>
        <p className="flex-1 truncate text-faint" title={turn.owner}>
          {turn.agent}, {turn.kind === "plan" && "a plan, "}
          {origin(turn)}
        </p>
        <span className="text-faint text-xs">
          <Ago at={turn.queued_at} />
        </span>
      </header>
      {turn.feedback && (
        <blockquote className="mb-1 rounded-lg border border-accent/20 bg-accent/6 px-3 py-2">
          <Markdown text={turn.feedback} />
        </blockquote>
      )}
      <SentFiles where={(file) => file.turn === turn.sequence} className="mb-1" />
      {turn.prompt && (
        <Fold line={promptLine}>
          <Verbatim text={turn.prompt} />
          {turn.instruction_files.length > 0 && (
            <Verbatim label="In its system prompt" text={turn.instruction_files.join("\n")} />
          )}
        </Fold>
      )}
      <Steps steps={toSteps(entries)} running={turn.ending === null} />
      {!cut && <TurnEnd turn={turn} />}
    </section>
  );
}
