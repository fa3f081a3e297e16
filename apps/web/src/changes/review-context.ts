import type { Side } from "@lazy/core/changes/lines";
import type { LineCommentView } from "@lazy/core/changes/views";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { createContext, use } from "react";

/**
 * The state that the files of one diff share.
 * It lives above them, since only those near the viewport are mounted.
 */
export type Review = {
  split: boolean;
  comments: LineCommentView[];
  /**
   * The commits that the comments' `lines` refer to.
   * A diff whose head has just moved has other commits.
   */
  placedIn: Record<Side, string> | undefined;
  rereadComments: () => Promise<unknown>;
  isViewed: (file: ChangedFile) => boolean;
  setViewed: (files: ChangedFile[], viewed: boolean) => void;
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
