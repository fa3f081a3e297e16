"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useTRPCClient } from "@/client/trpc";
import { Loaded } from "@/shell/loaded";
import { useOpenTask } from "@/tasks/open-task";
import { EmptyState } from "@/ui/empty-state";
import { Files } from "./files";
import { loadViewer } from "./load-viewer";
import { useScope } from "./scope-select";
import { useReviewMark } from "./use-review-mark";

export function ChangesTab(): ReactNode {
  const { task, which, setReadHead } = useOpenTask();
  const client = useTRPCClient();
  const { sinceReview, ...scope } = useScope();
  const changes = useQuery({
    // Feedback starts a turn and ends a review, which changes what "since my last review" covers.
    queryKey: ["changes", task.id, task.base, task.head, scope, sinceReview && task.turns.length],
    queryFn: async () => ({
      ...(await (sinceReview
        ? client.changes.sinceReview.query(which)
        : client.tasks.changes.query({ ...which, ...scope }))),
      isWhole: !scope.from_turn && !sinceReview,
      hasAllThatIsNew: !scope.from_turn,
      isToEnd: !scope.to_turn,
    }),
    placeholderData: keepPreviousData,
  });
  // Load the viewer while the server lists the files.
  // If that fails, the first file retries and shows the error.
  useEffect(() => void loadViewer().catch(() => {}), []);
  const readHead = changes.data?.isToEnd ? changes.data.head : null;
  useEffect(() => {
    if (readHead) setReadHead(readHead);
  }, [readHead, setReadHead]);
  const markAsReviewed = useReviewMark(changes.data?.hasAllThatIsNew ? changes.data.head : null);
  return (
    <Loaded query={changes}>
      {({ base, head, files, isWhole }) =>
        base && head && (files.length > 0 || !isWhole) ? (
          <Files base={base} head={head} files={files} isWhole={isWhole} onUse={markAsReviewed} />
        ) : (
          <EmptyState icon={FileDiff} title="No changes yet">
            What the agent commits shows here, compared with where its branch began.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
