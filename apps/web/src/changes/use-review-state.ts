import { versionOf } from "@lazy/core/changes/views";
import { LIMITS } from "@lazy/core/limits";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureOf } from "@/client/failure";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";
import type { Review } from "./review-context";

export function useReviewState(range: { base: string; head: string }, view: Pick<Review, "split">): Review {
  const { task, which } = useOpenTask();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const comments = useQuery({
    // The live task is in the key, so the comments are read again when they change.
    queryKey: [
      "line comments",
      task.id,
      range.base,
      range.head,
      task.turns.length,
      task.pending_line_comments,
    ],
    queryFn: async () => ({
      all: await client.changes.comments.query({ ...which, ...range }),
      placedIn: { old: range.base, new: range.head },
    }),
    placeholderData: keepPreviousData,
  });
  const stored = useQuery(trpc.changes.viewed.queryOptions(which)).data;
  const [ticks, setTicks] = useState(new Map<string, string | null>());
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const mark = useMutation(
    trpc.changes.markViewed.mutationOptions({
      // One at a time, so that a quick tick and untick arrive in that order.
      scope: { id: "viewed" },
      onError(error, { path, more = [] }) {
        const lost = new Set([path, ...more.map((tick) => tick.path)]);
        toast.error(`The tick was not saved. ${failureOf(error).message}`);
        setTicks((before) => new Map([...before].filter(([other]) => !lost.has(other))));
      },
    }),
  );

  const viewed = new Map([...(stored ?? []), ...ticks]);
  const keyOf = (file: ChangedFile) => `${versionOf(file)} ${file.path}`;
  const isViewed = (file: ChangedFile) => viewed.get(file.path) === versionOf(file);
  const setOpen = (files: ChangedFile[], open: boolean) =>
    setOpened((before) => new Map([...before, ...files.map((file) => [keyOf(file), open] as const)]));
  return {
    ...view,
    comments: comments.data?.all ?? [],
    placedIn: comments.data?.placedIn,
    rereadComments: comments.refetch,
    isViewed,
    setViewed(files, isNowViewed) {
      const all = files.map((file) => ({ path: file.path, version: isNowViewed ? versionOf(file) : null }));
      setTicks((before) => new Map([...before, ...all.map(({ path, version }) => [path, version] as const)]));
      setOpen(files, !isNowViewed);
      for (let at = 0; at < all.length; at += LIMITS.ticksPerRequest) {
        const [first, ...more] = all.slice(at, at + LIMITS.ticksPerRequest);
        if (first) mark.mutate({ ...which, ...first, more });
      }
    },
    isOpen: (file) => opened.get(keyOf(file)) ?? !isViewed(file),
    setOpen: (file, open) => setOpen([file], open),
  };
}
