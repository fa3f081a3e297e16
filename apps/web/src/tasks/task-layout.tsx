"use client";

import type { TaskView } from "@lazy/core/tasks/views";
import type { TranscriptEntry } from "@lazy/core/turns/transcript";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { AttachmentViewer } from "@/attachments/sent-files";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useLive } from "@/client/use-live";
import { taskPath, usePlace } from "@/client/use-place";
import { AcceptTogether } from "@/queue/accept-together";
import { ConnectionNotice } from "@/shell/connection-notice";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { join, keepLast, PAGE } from "@/turns/window";
import { Composer } from "./composer";
import { OpenTaskContext } from "./open-task";
import { TaskHeader } from "./task-header";
import { TaskTabs } from "./task-tabs";

function LiveTask({ task, children }: { task: TaskView; children: ReactNode }) {
  const place = usePlace();
  const which = { project: place.project, task: place.task };
  const client = useTRPCClient();
  const queries = useQueryClient();
  const queryKey = useTRPC().tasks.show.queryKey(which);
  const [tail, setTail] = useState<TranscriptEntry[]>([]);
  const [readHead, setReadHead] = useState<string | null>(null);

  const after = Math.max(tail.at(-1)?.seq ?? 0, task.transcript_length - PAGE);
  const connection = useLive((handlers) =>
    client.tasks.live.subscribe(
      { ...which, after },
      {
        ...handlers,
        onData: ({ data }) => {
          if (data.kind === "events") return setTail((before) => keepLast(join(before, data.entries)));
          // A read that is still in flight may be older than this update.
          void queries.cancelQueries({ queryKey });
          queries.setQueryData(queryKey, data.task);
        },
      },
    ),
  );

  const path = taskPath(place.project, place.task);
  const refresh = () => queries.invalidateQueries({ queryKey });
  return (
    <OpenTaskContext value={{ task, which, path, tail, refresh, readHead, setReadHead }}>
      <TopBar title={task.code} under="project" scripted={task.scripted} />
      <ConnectionNotice connection={connection} />
      <TaskHeader />
      <TaskTabs />
      <AcceptTogether project={task.project} live={[...task.children, ...task.left_unfinished]}>
        <div className="relative min-h-0 flex-1">{children}</div>
      </AcceptTogether>
      <Composer />
      <AttachmentViewer />
    </OpenTaskContext>
  );
}

export function TaskLayout({ children }: { children: ReactNode }): ReactNode {
  const { project, task } = usePlace();
  const query = useQuery(useTRPC().tasks.show.queryOptions({ project, task }));
  return (
    <Loaded query={query}>
      {(view) => (
        <LiveTask key={view.id} task={view}>
          {children}
        </LiveTask>
      )}
    </Loaded>
  );
}
