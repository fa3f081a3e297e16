import type { ChangedFile } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import { type ReactNode, type Ref, useImperativeHandle, useRef } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import { useOpenTask } from "@/tasks/open-task";
import { useKey } from "@/ui/keys";
import { FileChange } from "./file-change";
import { LineComment } from "./line-comment";
import { useLineDrafts } from "./line-drafts";
import { LineForm } from "./line-form";
import { useReview } from "./review-context";
import { SectionHeading } from "./section-heading";
import type { Section } from "./sections";

export type GoToFile = (index: number) => void;

type Props = {
  base: string;
  head: string;
  files: ChangedFile[];
  /** Empty unless the files are read as a walkthrough. */
  sections: Section[];
  current: number;
  setCurrent: (index: number) => void;
  ref: Ref<GoToFile>;
};

/** Lists pending comments on files that are not in this diff, so that they stay visible. */
function OtherComments({ context: files }: { context: ChangedFile[] }) {
  const isElsewhere = ({ path }: { path: string }) =>
    !files.some((file) => file.path === path || file.old_path === path);
  const { comments } = useReview();
  const lines = useLineDrafts().all.filter(
    ({ draft }) => !files.some(({ path }) => draft.name.includes(`:${path}\n`)),
  );
  const others = comments.filter(
    (comment) => !comment.sent_in_turn && isElsewhere(comment) && !lines.some(({ id }) => id === comment.id),
  );
  const wantsFocus = useRef<string>(null);
  return (
    <div className="flex flex-col gap-2 px-4 pb-5">
      {others.length + lines.length > 0 && <h3 className="font-medium">Your comments on other files</h3>}
      {others.map((comment) => (
        <LineComment key={comment.id} comment={comment} isApart />
      ))}
      {lines.map((line) => (
        <div key={line.draft.name} className="flex flex-col gap-1">
          <code className="wrap-anywhere text-faint text-xs">{neutralise(line.path)}</code>
          <LineForm line={line} wantsFocus={wantsFocus} />
        </div>
      ))}
    </div>
  );
}

const COMPONENTS = { Footer: OtherComments };

/** The list of all files. Only those near the viewport are rendered. */
export function FileStream({ base, head, files, sections, current, setCurrent, ref }: Props): ReactNode {
  const review = useReview();
  const mayAct = useOpenTask().task.actions.length > 0;
  const list = useRef<VirtuosoHandle>(null);
  const first = useRef(current);
  // A file near the end cannot scroll to the top, so after a jump only the reader's own scrolling changes the
  // current file.
  const isScrolledByHand = useRef(false);
  const byHand = () => {
    isScrolledByHand.current = true;
  };

  const goTo: GoToFile = (wanted) => {
    const index = Math.min(Math.max(wanted, 0), files.length - 1);
    isScrolledByHand.current = false;
    setCurrent(index);
    list.current?.scrollToIndex({ index });
  };
  useImperativeHandle(ref, () => goTo);
  const file = files[current];
  function tickAndGoOn() {
    if (!file || !mayAct) return;
    const wasViewed = review.isViewed(file);
    review.setViewed([file], !wasViewed);
    if (!wasViewed) goTo(current + 1);
  }
  function tickGroupAndGoOn() {
    const section = sections.findLast(({ start }) => start <= current);
    if (!section || !mayAct) return;
    const wasViewed = section.files.every(review.isViewed);
    review.setViewed(section.files, !wasViewed);
    if (!wasViewed) goTo(section.start + section.files.length);
  }
  const headingsAt = (index: number) =>
    sections
      .filter(({ start }) => start === index)
      .map((section, at) => <SectionHeading key={section.task ?? at} section={section} />);
  const comment = () => document.querySelector<HTMLElement>("[data-current] [data-comment]")?.click();
  useKey("j", () => goTo(current + 1), "Next file");
  useKey("k", () => goTo(current - 1), "Previous file");
  useKey("o", () => file && review.setOpen(file, !review.isOpen(file)), "Fold or unfold the file");
  useKey("v", tickAndGoOn, mayAct ? "Mark the file as viewed" : undefined);
  useKey(
    "shift+v",
    tickGroupAndGoOn,
    mayAct && sections.length > 0 ? "Mark all of the group as viewed" : undefined,
  );
  useKey("c", comment, mayAct ? "Comment on the file" : undefined);

  function followScroll(scroller: Element) {
    if (!isScrolledByHand.current) return;
    const { top } = scroller.getBoundingClientRect();
    const items = [...scroller.querySelectorAll<HTMLElement>("[data-item-index]")];
    const atTop = items.find((item) => item.getBoundingClientRect().bottom > top + 48);
    if (atTop) setCurrent(Number(atTop.dataset.itemIndex));
  }

  return (
    <Virtuoso
      ref={list}
      role="group"
      aria-label="Diff"
      className="flex-1 -outline-offset-2"
      data={files}
      context={files}
      components={COMPONENTS}
      computeItemKey={(_, { path }) => path}
      initialTopMostItemIndex={first.current}
      defaultItemHeight={200}
      increaseViewportBy={{ top: 400, bottom: 900 }}
      onWheel={byHand}
      onPointerDown={byHand}
      onKeyDown={({ key }) => /^(Arrow|Page|Home|End| )/.test(key) && byHand()}
      onScroll={({ currentTarget }) => followScroll(currentTarget)}
      itemContent={(index, one) => (
        <div className="pb-3 sm:px-4" onFocusCapture={() => setCurrent(index)}>
          {headingsAt(index)}
          <FileChange
            base={base}
            head={head}
            file={one}
            isCurrent={index === current}
            isFirst={index === first.current}
          />
          {index === files.length - 1 && headingsAt(files.length)}
        </div>
      )}
    />
  );
}
