import { parsePointer } from "@lazy/core/changes/lfs-pointer";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import type { FileDiff } from "./review-context";

function Version({ caption, commit, path }: { caption: string; commit: string; path: string }) {
  const { which } = useOpenTask();
  const { data, error } = useQuery(
    useTRPC().changes.file.queryOptions({ ...which, commit, path }, { staleTime: "static", gcTime: 30_000 }),
  );
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center gap-2">
      <figcaption className="text-faint text-xs">{caption}</figcaption>
      <div className="grid h-56 max-w-full place-items-center">
        <Failure error={error} />
        {data?.kind === "image" && (
          <img
            src={data.data_url}
            alt={`${caption}: ${path}`}
            className="max-h-56 min-h-4 min-w-4 max-w-full border bg-inset object-contain"
          />
        )}
        {data && data.kind !== "image" && (
          <p className="text-soft">
            {data.kind === "text" && parsePointer(data.text)
              ? "It is too large to show, or its content cannot be had."
              : "It is too large to show, or is no image."}
          </p>
        )}
      </div>
    </figure>
  );
}

export function FileImage({ base, head, file }: FileDiff): ReactNode {
  return (
    <div className="flex gap-4 p-4">
      {file.change !== "added" && (
        <Version caption="Before" commit={base} path={file.old_path ?? file.path} />
      )}
      {file.change !== "deleted" && <Version caption="After" commit={head} path={file.path} />}
    </div>
  );
}
