import type { Side } from "@lazy/core/changes/lines";
import { type ReactNode, useRef } from "react";
import { FindingRow } from "@/review/review-section";
import { useOpenTask } from "@/tasks/open-task";
import { LineComment } from "./line-comment";
import { type LineDraft, type Place, useLineDrafts } from "./line-drafts";
import { LineForm } from "./line-form";
import { type FileDiff, useReview } from "./review-context";

/** A finding, a comment or a comment's form. `line` is null if the remark has no position in this diff. */
export type Remark = { key: string; side: Side; line: number | null; show: (isApart: boolean) => ReactNode };

export type Remarks = {
  all: Remark[];
  /** The lines that are being commented on. */
  selected: Place | null;
  /** Null for someone who may not comment. Text that has been typed moves to the new lines. */
  select: ((place: Place) => void) | null;
};

export function useRemarks({ base, head, file }: FileDiff): Remarks {
  const { task } = useOpenTask();
  const { comments: allComments, placedIn } = useReview();
  const drafts = useLineDrafts(file.path);
  const wantsFocus = useRef<string>(null);
  const open = ({ side, from, to }: Place, fields: Record<string, string>) => {
    const draft = drafts.formOf(fields.id);
    wantsFocus.current = draft.name;
    draft.set({ ...fields, side, from: String(from), to: String(to), under: String(to) });
  };
  const commits = { old: base, new: head };
  const paths = { old: file.old_path ?? file.path, new: file.path };

  const review = task.reviews.findLast((one) => one.verdict && one.head === head);
  const findings = (review?.findings ?? [])
    .filter((finding) => finding.file?.replace(/^\.\//, "") === file.path && !finding.addressed)
    .map(
      (finding, at): Remark => ({
        key: `finding ${at}`,
        side: "new",
        line: finding.line || null,
        show: () => (
          <ul aria-label="Findings" className="rounded-lg border border-warn/40 bg-panel">
            <FindingRow finding={finding} />
          </ul>
        ),
      }),
    );

  const comments = allComments
    // Match either name, so that a comment written before a rename stays visible.
    .filter(({ path }) => path === paths.old || path === paths.new)
    .filter(({ id, sent_in_turn }) => sent_in_turn || !drafts.all.some((line) => line.id === id))
    .map((comment): Remark => {
      const { id, path, side, written, text } = comment;
      const followed = placedIn?.[side] === commits[side] && path === paths[side] ? comment.lines : null;
      const lines = written.commit === commits[side] ? written : followed;
      const { from, to, commit } = lines ? { ...lines, commit: commits[side] } : written;
      const edit = () => open({ side, from, to }, { id, commit, path, text, before: text });
      return {
        key: id,
        side,
        line: lines?.to ?? null,
        show: (isApart) => (
          <LineComment
            comment={{ ...comment, lines: lines ?? comment.lines }}
            isApart={isApart}
            onEdit={edit}
          />
        ),
      };
    });

  const isInPlace = ({ commit, side }: LineDraft) => commit === commits[side];
  const forms = drafts.all.map(
    (line): Remark => ({
      key: line.id ? `edit ${line.id}` : "form",
      side: line.side,
      line: isInPlace(line) ? line.under : null,
      show: () => (
        <>
          {!isInPlace(line) && (
            <p className="text-faint text-xs">
              This was begun on another version, and its lines count there.
            </p>
          )}
          <LineForm line={line} wantsFocus={wantsFocus} />
        </>
      ),
    }),
  );

  return {
    all: [...findings, ...comments, ...forms],
    selected: drafts.all.find((line) => !line.id && isInPlace(line)) ?? null,
    select: task.actions.includes("edit")
      ? (place) => open(place, { commit: commits[place.side], path: paths[place.side] })
      : null,
  };
}

export function RemarkList({ remarks, isApart }: { remarks: Remark[]; isApart: boolean }): ReactNode {
  if (remarks.length === 0) return null;
  return (
    <div className="remarks border-y bg-inset p-2 font-sans text-sm first:border-t-0">
      <div className="flex max-w-2xl flex-col gap-2">
        {remarks.map(({ key, show }) => (
          <div key={key} className="flex flex-col gap-1">
            {show(isApart)}
          </div>
        ))}
      </div>
    </div>
  );
}
