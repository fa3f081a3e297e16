"use client";

import { GitCommitHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { CopyButton } from "@/ui/copy";
import { EmptyState } from "@/ui/empty-state";
import { Ago } from "@/ui/time";

export function CommitsTab(): ReactNode {
  const { task } = useOpenTask();
  if (task.commits.length === 0)
    return (
      <EmptyState icon={GitCommitHorizontal} title="No commits yet">
        The agent's commits show here as it makes them. An accept lands them as one.
      </EmptyState>
    );
  return (
    <div className="relative h-full overflow-y-auto px-4 py-5 md:px-6">
      <ol aria-label="Commits" className="rows max-w-3xl">
        {task.commits.map(({ sha, message, author, at }) => {
          const [subject, ...rest] = message.split("\n");
          const body = rest.join("\n").trim();
          return (
            <li key={sha} className="flex items-start gap-2.5 py-2.5 pr-1.5 pl-3">
              <GitCommitHorizontal className="mt-0.75 text-faint" />
              <div className="wrap-anywhere min-w-0 flex-1">
                <p className="font-medium">{subject}</p>
                {body && <p className="my-1 whitespace-pre-wrap text-soft">{body}</p>}
                <p className="text-faint text-xs">
                  {author} · <Ago at={at} />
                </p>
              </div>
              <div className="-mt-1 flex items-center gap-1">
                <code className="text-faint text-xs">{sha.slice(0, 7)}</code>
                <CopyButton what="commit id" text={sha} />
              </div>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
