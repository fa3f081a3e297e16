import type { Actor, TurnView } from "@lazy/core/tasks/views";
import type { TranscriptEntry } from "@lazy/core/turns/transcript";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Markdown } from "@/ui/markdown";
import { Ago } from "@/ui/time";
import { Fold, Verbatim } from "./fold";
import { Steps } from "./steps";
import { toSteps } from "./to-steps";
import { TurnEnd } from "./turn-end";

const STARTERS: Record<Actor, (owner: string) => string> = {
  human: (owner) => owner,
  builder: (owner) => `${owner}, over MCP`,
  agent: (owner) => `an agent, for ${owner}`,
  system: () => "Lazy",
};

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
          {turn.agent}, started by {STARTERS[turn.actor](turn.owner_name)}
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
      {turn.prompt && (
        <Fold line={promptLine}>
          <Verbatim text={turn.prompt} />
        </Fold>
      )}
      <Steps steps={toSteps(entries)} running={turn.ending === null} />
      {!cut && <TurnEnd turn={turn} />}
    </section>
  );
}
