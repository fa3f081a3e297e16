import { describeSkips, type ImportPreview, type ImportRow } from "@lazy/core/imports/views";
import { plural } from "@lazy/core/text/plural";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { taskPath, usePlace } from "@/client/use-place";
import { Button } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { ExternalLink } from "@/ui/external-link";
import { Link } from "@/ui/link";
import { Paged } from "@/ui/paged";
import { isPicked, mayPick, type Picks, pick } from "./picks";

const TICK = "size-3.5 shrink-0 accent-accent-fill";

type RowProps = { row: ImportRow; isTicked: boolean; onTick(wanted: boolean): void };

function Row({ row, isTicked, onTick }: RowProps) {
  const { project } = usePlace();
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const { goal, prompt, issue, skip, earlier, notes } = row;
  return (
    <li className="border-t py-1 pr-1 pl-3">
      <div className="flex items-start gap-2.5">
        <input
          id={id}
          type="checkbox"
          aria-describedby={`${id}-about`}
          className={clsx(TICK, "mt-1.75")}
          checked={isTicked}
          disabled={!mayPick(row)}
          onChange={({ target }) => onTick(target.checked)}
        />
        <div className="wrap-anywhere min-w-0 flex-1 py-1">
          <label htmlFor={id} className={clsx(!isTicked && "text-faint")}>
            {goal || `Row ${row.number}`}
          </label>
          <div id={`${id}-about`} className="text-faint text-xs">
            {skip && (
              <p>
                {skip.message}{" "}
                {earlier?.may_repeat && (isTicked ? "This makes another. " : "Tick it to make another. ")}
                {earlier && (
                  <Link
                    href={taskPath(project, earlier.code)}
                    target="_blank"
                    className="underline hover:text-ink"
                  >
                    See the task
                  </Link>
                )}
              </p>
            )}
            {notes.map((note) => (
              <p key={note} className="text-warn">
                {note}
              </p>
            ))}
          </div>
        </div>
        {issue?.url && (
          <span className="py-1 text-faint tabular-nums">
            <ExternalLink href={issue.url}>#{issue.number}</ExternalLink>
          </span>
        )}
        {prompt && (
          <Button
            tone="quiet"
            aria-label={`Prompt of ${goal}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <span className="font-normal text-xs">Prompt</span>
            <ChevronRight className={clsx("size-3", isOpen && "rotate-90")} />
          </Button>
        )}
      </div>
      {isOpen && (
        <pre className="wrap-anywhere mt-1 mr-2 mb-2 ml-6 whitespace-pre-wrap rounded-md bg-inset p-3 text-xs">
          {prompt}
        </pre>
      )}
    </li>
  );
}

type Props = { preview: ImportPreview; picks: Picks; setPicks(picks: Picks): void };

export function PreviewRows({ preview: { rows, notes }, picks, setPicks }: Props): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that had the focus has just gone. A choice of label or column keeps its own.
  useEffect(() => {
    if (!(document.activeElement instanceof HTMLSelectElement)) heading.current?.focus();
  }, []);
  const fresh = rows.filter(({ skip }) => !skip);
  const ticked = fresh.filter((row) => isPicked(picks, row)).length;
  const skips = rows.flatMap((row) =>
    isPicked(picks, row) ? [] : (row.skip ?? { reason: "left_out" as const }),
  );
  return (
    <section aria-label="Preview" className="flex flex-col gap-3">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4">
        <h2 ref={heading} tabIndex={-1} className="font-semibold outline-none">
          Preview
        </h2>
        <p role="status" className="text-soft text-xs">
          {describeSkips(skips)}
        </p>
      </div>
      {notes.length > 0 && (
        <Callout tone="info">
          <Points points={notes} />
        </Callout>
      )}
      {rows.length > 0 && (
        <div className="rounded-lg border">
          <label className="flex items-center gap-2.5 px-3 py-2 font-medium text-soft">
            <input
              type="checkbox"
              className={TICK}
              disabled={fresh.length === 0}
              checked={ticked > 0 && ticked === fresh.length}
              ref={(box) => {
                if (box) box.indeterminate = ticked > 0 && ticked < fresh.length;
              }}
              onChange={({ target }) => setPicks(pick(picks, fresh, target.checked))}
            />
            {fresh.length ? plural(fresh.length, "new row") : "Nothing is new"}
          </label>
          <Paged rows={rows}>
            {(row) => (
              <Row
                key={row.number}
                row={row}
                isTicked={isPicked(picks, row)}
                onTick={(wanted) => setPicks(pick(picks, [row], wanted))}
              />
            )}
          </Paged>
        </div>
      )}
    </section>
  );
}
