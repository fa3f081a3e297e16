import type { ScheduleView } from "@lazy/core/schedules/views";
import { useMutation } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { AttachmentTile } from "@/attachments/attachment-tile";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { Badge } from "@/ui/badge";
import { Button, LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { Markdown } from "@/ui/markdown";
import { ScheduleRuns } from "./schedule-runs";
import { NextTimes } from "./zoned-time";

type Props = { schedule: ScheduleView; maySteer: boolean; refresh(): Promise<unknown> };

export function ScheduleCard({ schedule, maySteer, refresh }: Props): ReactNode {
  const { name, project, paused, timezone, task } = schedule;
  const { schedules } = useTRPCClient();
  const which = { project, name };
  const run = useSend(useDraft(`run:${project}:${name}`), {
    send: (idempotency_key) => schedules.run.mutate({ ...which, idempotency_key }),
    onSettled: refresh,
  });
  const toggle = useMutation({
    mutationFn: (verb: "pause" | "resume") => schedules[verb].mutate(which),
    onSettled: refresh,
  });
  const remove = useMutation(useTRPC().schedules.delete.mutationOptions({ onSettled: refresh }));
  const isMine = schedule.owner === useMe().email;
  return (
    <section id={name} aria-label={name} className="rows scroll-mt-5">
      <div className="flex flex-col gap-2 bg-inset px-3 py-2.5">
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <h2 className="wrap-anywhere min-w-0 flex-1 basis-64 font-semibold text-base">
            {task.goal} <span className="ml-1 font-normal text-faint text-sm">{name}</span>
          </h2>
          {maySteer && (
            <div className="flex flex-wrap gap-1 max-sm:order-1">
              <Button busy={run.busy} aria-label={`Run ${name} now`} onClick={() => run.send()}>
                Run now
              </Button>
              <Button
                tone="quiet"
                icon={paused ? Play : Pause}
                busy={toggle.isPending}
                onClick={() => toggle.mutate(paused ? "resume" : "pause")}
              >
                {!paused ? "Pause" : isMine ? "Resume" : "Resume as mine"}
              </Button>
              <LinkButton
                tone="quiet"
                href={`/${project}/schedules/edit?name=${name}`}
                aria-label={`Edit ${name}`}
              >
                Edit
              </LinkButton>
              <ConfirmButton
                verb="Delete"
                subject={name}
                consequence="It makes no more runs. The tasks that it made stay."
                mutation={remove}
                onConfirm={() => remove.mutate(which)}
              />
            </div>
          )}
        </div>
        <dl className="grid grid-cols-[3rem_minmax(0,1fr)] gap-x-3 gap-y-0.5 [&>dt]:text-faint">
          <dt>When</dt>
          <dd title={schedule.cron}>
            {schedule.when} <span className="text-faint">({timezone})</span>
          </dd>
          <dt>Next</dt>
          <dd>
            {paused ? <Badge>Paused</Badge> : <NextTimes times={schedule.next_runs} timezone={timezone} />}
          </dd>
          <dt>Starts</dt>
          <dd className="wrap-anywhere">
            A {task.type === "cluster" ? "cluster" : "task"}
            {task.plan && " that plans first"}
            {task.parent && ` on ${task.parent}`}, as{" "}
            <span title={schedule.owner}>{schedule.owner_name}</span>
          </dd>
        </dl>
        {(task.prompt || schedule.attachments.length > 0) && (
          <details>
            <summary className="w-fit text-faint hover:text-ink">Prompt and files</summary>
            <div className="mt-2 flex flex-col gap-2">
              <Markdown text={task.prompt} />
              <ul className="flex flex-wrap gap-1.5 empty:hidden">
                {schedule.attachments.map((file) => (
                  <AttachmentTile key={file.id} file={file} />
                ))}
              </ul>
            </div>
          </details>
        )}
        {schedule.problem && <Callout tone="warning">{schedule.problem}</Callout>}
        <Failure error={toggle.error ?? run.error} />
      </div>
      <ScheduleRuns schedule={schedule} />
    </section>
  );
}
