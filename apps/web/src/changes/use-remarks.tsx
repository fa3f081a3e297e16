import type { Side } from "@lazy/core/changes/lines";
import { type ReactNode, useRef, useState } from "react";
import { FindingRow } from "@/review/review-section";
import { useOpenTask } from "@/tasks/open-task";
import { LineComment } from "./line-comment";
import { LineForm } from "./line-form";
import { type FileDiff, useReview } from "./review-context";
import { type Place, useLineDraft } from "./use-line-draft";

/** A finding, a comment or the form for one. With no `line`, it has no place in this diff. */
export type Remark = { key: string; side: Side; line: number | null; show: (isApart: boolean) => ReactNode };

export type Remarks = {
  all: Remark[];
  /** The lines that are being commented on. */
  selected: Place | null;
  /** They were picked in this very view, and not before a reload. */
  isFresh: boolean;
  /** Null for someone who may not comment. What has been typed moves along to the new place. */
  select: ((place: Place) => void) | null;
};

export function useRemarks({ base, head, file }: FileDiff): Remarks {
  const { task } = useOpenTask();
  const [draft, setDraft] = useLineDraft(file.path);
  const [isFresh, setFresh] = useState(false);
  const isAskedFor = useRef(false);
  const open: typeof setDraft = (next) => {
    isAskedFor.current = true;
    setFresh(true);
    setDraft(next);
  };
  const takesFocus = () => {
    const was = isAskedFor.current;
    isAskedFor.current = false;
    return was;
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

  const comments = useReview()
    .comments.filter(
      ({ id, path, side, sent_in_turn }) => path === paths[side] && (sent_in_turn || id !== draft?.id),
    )
    .map((comment): Remark => {
      const { id, side, lines, written, text } = comment;
      const { from, to, commit } = lines ? { ...lines, commit: commits[side] } : written;
      // Words that are being typed are never replaced.
      const edit = () => {
        open({
          id,
          side,
          commit,
          from,
          to,
          under: to,
          text: [text, draft?.text].filter(Boolean).join("\n\n"),
        });
        setFresh(false);
      };
      return {
        key: id,
        side,
        line: lines?.to ?? null,
        show: (isApart) => <LineComment comment={comment} isApart={isApart} onEdit={edit} />,
      };
    });

  const isInPlace = draft !== null && draft.commit === commits[draft.side];
  const form: Remark[] = draft
    ? [
        {
          key: "form",
          side: draft.side,
          line: isInPlace ? draft.under : null,
          show: () => (
            <>
              {!isInPlace && (
                <p className="text-faint text-xs">
                  This was begun on another version, and its lines count there.
                </p>
              )}
              <LineForm path={paths[draft.side]} draft={draft} setDraft={setDraft} takesFocus={takesFocus} />
            </>
          ),
        },
      ]
    : [];

  return {
    all: [...findings, ...comments, ...form],
    selected: isInPlace ? draft : null,
    isFresh,
    select: task.actions.includes("edit")
      ? (place) =>
          open({
            id: draft?.id,
            text: draft?.text ?? "",
            ...place,
            commit: commits[place.side],
            under: place.to,
          })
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
