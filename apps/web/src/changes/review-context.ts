import type { Side } from "@lazy/core/changes/lines";
import type { LineCommentView } from "@lazy/core/changes/views";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { createContext, use } from "react";

/** What the files of one diff share. It outlives them, since only those near the screen are in the page. */
export type Review = {
  split: boolean;
  /** One file can then be in the page several times, once for each commit. */
  byChild: boolean;
  comments: LineCommentView[];
  /** The commits that their `lines` count in. A child's diff has others, and so has one that has just moved on. */
  placedIn: Record<Side, string> | undefined;
  rereadComments: () => Promise<unknown>;
  isViewed: (file: ChangedFile) => boolean;
  setViewed: (file: ChangedFile, viewed: boolean) => void;
  isOpen: (file: ChangedFile) => boolean;
  setOpen: (file: ChangedFile, open: boolean) => void;
};

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("Only the Changes tab has a review.");
  return review;
}

export type FileDiff = { base: string; head: string; file: ChangedFile };
