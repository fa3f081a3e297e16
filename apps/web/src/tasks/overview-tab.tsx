"use client";

import { isSpendLimit } from "@lazy/core/turns/budgets";
import type { ReactNode } from "react";
import { AdoptionNotice } from "@/adopt/adoption-notice";
import { SentFiles } from "@/attachments/sent-files";
import { TaskAttachments } from "@/attachments/task-attachments";
import { ClusterChildren, ClusterTimeline } from "@/clusters/cluster-sections";
import { EvidenceFiles } from "@/evidence/evidence-files";
import { EvidencePanel } from "@/evidence/evidence-panel";
import { PullSection } from "@/forge/pull-section";
import { Notes } from "@/notes/notes";
import { RaisedItems } from "@/notes/raised-items";
import { EarlierPlan, PlanSection } from "@/plans/plan-section";
import { PlannedChildren } from "@/plans/planned-children";
import { ProtectedFiles } from "@/review/protected-files";
import { ReviewSection } from "@/review/review-section";
import { Steps } from "@/turns/steps";
import { toSteps } from "@/turns/to-steps";
import { RefusedHosts, TurnEnd } from "@/turns/turn-end";
import { LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { Link } from "@/ui/link";
import { Markdown } from "@/ui/markdown";
import { FoldedSection, Section } from "@/ui/section";
import { Details } from "./details";
import { useOpenTask } from "./open-task";
import { PairingNotice } from "./pairing-notice";
import { SubmittedNotice } from "./submitted-notice";

const LIVE_STEPS = 10;

export function OverviewTab(): ReactNode {
  const { task, path, tail } = useOpenTask();
  const latest = task.turns.at(-1);
  const reported = task.turns.findLast(
    (turn) => turn.kind === "work" && turn.ending && (turn.report || turn.final_note),
  );
  const isUnstartedCluster = task.cluster_progress && task.status === "backlog";
  const isRunning = latest?.ending === null;
  const showsLanes = task.cluster_progress && !task.planning;
  // A question comes first if the work waits for its answer. Finished work is judged first.
  const asksFirst = !task.final && task.open_questions > 0;
  const evidence = (
    <>
      {!isRunning && <EvidencePanel />}
      <EvidenceFiles />
    </>
  );
  const allSteps = (
    <Link href={`${path}/turns`} className="text-faint text-xs hover:text-ink">
      All steps
    </Link>
  );
  return (
    <div className="relative h-full overflow-y-auto">
      <div className="flex gap-x-10 gap-y-7 px-4 py-4 max-lg:flex-col md:px-6">
        <div className="flex min-w-0 max-w-3xl flex-1 flex-col gap-5">
          {task.status === "abandoned" && (
            <Callout tone="info" title={task.rejected ? "Rejected" : "Closed without landing"}>
              {task.close_reason}
            </Callout>
          )}
          <PairingNotice />
          <AdoptionNotice />
          <SubmittedNotice />
          {/* Above a cluster's children, which would push it out of view. */}
          {isUnstartedCluster && <TaskAttachments />}
          {task.retry_at && (
            <Callout tone="info">
              Lazy goes on by itself at{" "}
              {new Date(task.retry_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
              .
            </Callout>
          )}
          {task.spent_budget && (
            <Callout
              tone="warning"
              action={
                isSpendLimit(task.spent_budget.key) && (
                  <LinkButton href={`/${task.project}/settings#limits`}>Raise the limit</LinkButton>
                )
              }
            >
              {task.spent_budget.message}
            </Callout>
          )}
          {isRunning && <EvidencePanel />}
          {showsLanes && isRunning && (
            <>
              <ClusterTimeline isOpen />
              <ClusterChildren />
            </>
          )}
          {latest && isRunning && (
            <Section title={`Turn ${latest.sequence}, live`} aside={allSteps}>
              <div className="flex flex-col gap-1.5">
                <Steps
                  steps={toSteps(tail.filter(({ turn }) => turn === latest.sequence)).slice(-LIVE_STEPS)}
                  running
                />
                <TurnEnd turn={latest} />
              </div>
            </Section>
          )}
          {latest?.problem && (
            <div className="flex flex-col gap-1.5">
              <TurnEnd turn={latest} />
            </div>
          )}
          {latest?.kind === "ask" && latest.report !== null && (
            <Section title="Answer" about={<span className="line-clamp-3">{latest.feedback}</span>}>
              <SentFiles where={({ turn }) => turn === latest.sequence} />
              <Markdown text={latest.report} />
            </Section>
          )}
          {latest?.ending && !latest.problem && <RefusedHosts turn={latest} />}
          {/* The evidence moves, not the items, since a box that moved would lose the focus in mid-answer. */}
          {!asksFirst && evidence}
          <RaisedItems />
          {asksFirst && evidence}
          <PlanSection />
          {task.planning && <PlannedChildren />}
          <ProtectedFiles />
          <ReviewSection routine={false} />
          <PullSection />
          {reported && (
            <Section
              title={task.turns.length > 1 ? `Report of turn ${reported.sequence}` : "Report"}
              aside={
                <p className="flex gap-3 text-faint text-xs">
                  In the {task.cluster_progress ? "driver" : "agent"}'s own words
                  {allSteps}
                </p>
              }
            >
              <Markdown text={reported.report || reported.final_note || ""} />
            </Section>
          )}
          {showsLanes && !isRunning && (
            <>
              <ClusterChildren />
              <ClusterTimeline isOpen={false} />
            </>
          )}
          <Notes />
          <ReviewSection routine />
          <EarlierPlan />
          <FoldedSection title="Prompt" isOpen={!reported && !task.plan}>
            {task.prompt ? (
              <Markdown text={task.prompt} />
            ) : (
              <p className="text-soft">None. The agent works from the goal alone.</p>
            )}
          </FoldedSection>
          {!isUnstartedCluster && <TaskAttachments />}
        </div>
        <Details />
      </div>
    </div>
  );
}
