import type { TranscriptEntry } from "@lazy/core/turns/transcript";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";
import { join, keepFirst, keepLast, PAGE } from "./window";

export type Direction = "earlier" | "later" | "first";

type TranscriptWindow = {
  entries: TranscriptEntry[];
  hasEarlier: boolean;
  hasLater: boolean;
  load: (direction: Direction) => void;
  loading: boolean;
  error: unknown;
  followTail: () => void;
};

/** The part of the transcript in view: its live tail, or where the reader has paged to. */
export function useWindow(): TranscriptWindow {
  const { which, tail } = useOpenTask();
  const client = useTRPCClient();
  const [held, setHeld] = useState<TranscriptEntry[] | null>(null);

  const reachesTail = held !== null && (held.at(-1)?.seq ?? 0) + 1 >= (tail[0]?.seq ?? 0);
  const entries = reachesTail ? keepFirst(join(held, tail)) : (held ?? tail);
  const first = entries[0]?.seq ?? 1;
  const last = entries.at(-1)?.seq ?? 0;

  const page = useMutation({
    mutationFn: async (direction: Direction) => {
      const before = { earlier: first, later: last + 1 + PAGE, first: 1 + PAGE }[direction];
      const fetched = await client.tasks.transcript.query({ ...which, before, limit: PAGE });
      if (direction === "first") return keepFirst(fetched);
      // A page of huge events is trimmed from its far end first, so that paging skips none.
      return direction === "earlier"
        ? keepFirst(join(keepLast(fetched), entries))
        : keepLast(join(entries, keepFirst(fetched.filter(({ seq }) => seq > last))));
    },
    onSuccess: setHeld,
  });

  return {
    entries,
    hasEarlier: first > 1,
    hasLater: last < (tail.at(-1)?.seq ?? 0),
    load: page.mutate,
    loading: page.isPending,
    error: page.error,
    followTail: () => setHeld(null),
  };
}
