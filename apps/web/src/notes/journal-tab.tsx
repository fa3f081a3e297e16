"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { Loaded } from "@/shell/loaded";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { Byline } from "./byline";
import { TextForm } from "./text-form";

const EVENTS: Record<string, string> = {
  turn_queued: "started a turn",
  turn_ended: "ended a turn",
  plan_approved: "approved the plan",
  plan_skipped: "began the work without an approved plan",
  planned: "approved it as part of a plan",
  final_declared: "declared the work done",
  item_raised: "raised an item",
  item_resolved: "resolved an item",
  note_added: "left a note",
  note_edited: "edited a note",
  journal_written: "wrote in the journal",
  tagged: "added a tag",
  untagged: "removed a tag",
  check_stopped: "stopped the check",
  check_asked: "ran the check",
  accept_asked: "asked to accept it",
  accept_withdrawn: "took it out of the landing queue",
  accept_refused: "had an accept refused",
  child_accepted: "accepted a subtask into it",
  accept_asked_over_review: "asked to accept it over its review",
  accept_asked_over_check: "asked to accept it without the check",
  accept_asked_over_review_and_check: "asked to accept it over its review, and without the check",
  files_approved: "approved protected files",
  pairing_began: "began to pair on it",
  paired: "finished pairing",
  pairing_ended: "ended the pairing",
  pairing_lapsed: "ended the pairing, whose time had run out",
  reparented: "moved it",
  child_arrived: "added a child",
  child_reverted: "reverted a child",
  wake_planned: "planned a turn for the new child",
  moved_up: "finished its parent, so it moved up",
};

function History() {
  const { task, which } = useOpenTask();
  const { tasks } = useTRPCClient();
  // Every event also updates the task, which is live.
  const query = useQuery({
    queryKey: ["history", task.id, task.updated_at],
    queryFn: () => tasks.history.query(which),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {(events) => (
        <ol className="flex flex-col gap-1">
          {[...events.entries()].reverse().map(([at, { kind, author, created_at }]) => (
            <li key={at} className="flex items-baseline justify-between gap-4 text-soft">
              <p className="first-letter:uppercase">
                {author} {EVENTS[kind] ?? `${kind} it`}
              </p>
              <span className="text-faint text-xs">
                <Ago at={created_at} />
              </span>
            </li>
          ))}
        </ol>
      )}
    </Loaded>
  );
}

export function JournalTab(): ReactNode {
  const { task, which } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`journal:${task.id}`);
  return (
    <div className="relative h-full overflow-y-auto px-4 py-5 md:px-6">
      <div className="flex max-w-3xl flex-col gap-7">
        <Section
          title="Journal"
          about="Decisions and their reasons, for people to read later. It enters no prompt."
        >
          {task.journal.length > 0 && (
            <ol className="rows">
              {task.journal.map((entry) => (
                <li key={entry.id} className="px-3 pt-1 pb-2.5">
                  <Byline entry={entry} />
                  <Markdown text={entry.content} />
                </li>
              ))}
            </ol>
          )}
          {task.actions.includes("comment") && (
            <TextForm
              draft={draft}
              label="New entry"
              placeholder="What was decided, and why? An entry cannot be changed later."
              usual={null}
              send={(message, idempotency_key) =>
                tasks.journal.mutate({ ...which, message, idempotency_key })
              }
            >
              {({ hasText, busy }) => (
                <Button type="submit" busy={busy} disabled={!hasText}>
                  Add entry
                </Button>
              )}
            </TextForm>
          )}
        </Section>
        <Section title="History">
          <History />
        </Section>
      </div>
    </div>
  );
}
