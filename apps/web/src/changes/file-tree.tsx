import { FLAG_NAMES, flagsOfFiles, isSeriousFlag } from "@lazy/core/evidence/flags";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import clsx from "clsx";
import {
  Check,
  ChevronRight,
  Flag,
  MessageSquare,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import { useOpenTask } from "@/tasks/open-task";
import { VERBATIM } from "@/ui/field";
import { useKey } from "@/ui/keys";
import { toggled } from "@/ui/toggled";
import { useReview } from "./review-context";
import type { Section } from "./sections";
import { groupRows, treeRows } from "./tree-rows";

const ROW_PX = 28;

const MARKS = {
  added: { icon: SquarePlus, ink: "text-good" },
  deleted: { icon: SquareMinus, ink: "text-bad" },
  modified: { icon: SquareDot, ink: "text-warn" },
  renamed: { icon: SquareArrowRight, ink: "text-faint" },
};

function FileLabel({ file, name }: { file: ChangedFile; name: string }) {
  const { isViewed, comments } = useReview();
  const { icon: Icon, ink } = MARKS[file.change];
  const [flag] = flagsOfFiles(useOpenTask().task.evidence.flags, [file]);
  return (
    <>
      <Icon role="img" aria-label={file.change} className={ink} />
      <span className={clsx("flex-1 truncate", isViewed(file) && "text-soft")}>{neutralise(name)}</span>
      {flag && (
        <Flag
          role="img"
          aria-label={FLAG_NAMES[flag.code]}
          className={clsx("size-3", isSeriousFlag(flag.code) ? "text-warn" : "text-faint")}
        />
      )}
      {comments.some(({ path }) => path === file.path || path === file.old_path) && (
        <MessageSquare role="img" aria-label="has comments" className="size-3 text-accent" />
      )}
      {isViewed(file) && <Check role="img" aria-label="viewed" className="text-faint" />}
    </>
  );
}

type Props = { files: ChangedFile[]; sections: Section[]; current: number; onPick: (index: number) => void };

export function FileTree({ files, sections, current, onPick }: Props): ReactNode {
  const [filter, setFilter] = useState("");
  const [folded, setFolded] = useState(new Set<string>());
  const box = useRef<HTMLInputElement>(null);
  const list = useRef<VirtuosoHandle>(null);
  useKey("/", () => box.current?.focus(), "Find a file");
  const rows = useMemo(() => {
    const paths = files.map(({ path }, index): [number, string] => [index, path]);
    const found = paths.filter(([, path]) => path.toLowerCase().includes(filter.toLowerCase()));
    const closed = filter ? new Set<string>() : folded;
    return sections.length ? groupRows(sections, found, closed) : treeRows(found, closed);
  }, [files, sections, filter, folded]);
  const currentRow = rows.findIndex(
    (row) => row.kind === "file" && row.index === current && row.alsoIn === undefined,
  );
  useEffect(() => {
    if (currentRow >= 0) list.current?.scrollIntoView({ index: currentRow });
  }, [currentRow]);

  return (
    <nav aria-label="Changed files" className="flex h-full flex-col">
      <div className="flex h-11 shrink-0 items-center px-3">
        <input
          ref={box}
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          className="control border-line py-0.75"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={({ key, currentTarget }) => {
            const first = rows.find((row) => row.kind === "file");
            if (key === "Enter" && first) onPick(first.index);
            if (key === "Enter" || key === "Escape") currentTarget.blur();
          }}
          {...VERBATIM}
        />
      </div>
      {rows.length === 0 && <p className="px-5 py-2 text-faint">No file matches.</p>}
      <Virtuoso
        ref={list}
        className="flex-1"
        tabIndex={-1}
        data={rows}
        fixedItemHeight={ROW_PX}
        computeItemKey={(_, { path, alsoIn }) => `${alsoIn} ${path}`}
        itemContent={(at, row) => {
          const file = row.kind === "file" && files[row.index];
          return (
            <div className="px-3">
              <button
                type="button"
                title={row.alsoIn === undefined ? row.path : `${row.path}, shown under another child`}
                aria-current={at === currentRow || undefined}
                aria-expanded={file ? undefined : !folded.has(row.path)}
                style={{ height: ROW_PX, paddingLeft: 8 + 12 * Math.min(row.depth, 8) }}
                className="group flex w-full items-center gap-1.5 rounded-md pr-2 text-left -outline-offset-2 hover:bg-hover aria-[current]:bg-hover"
                onClick={() =>
                  row.kind === "file" ? onPick(row.index) : setFolded(toggled(folded, row.path))
                }
              >
                {file ? (
                  <FileLabel file={file} name={row.name} />
                ) : (
                  <>
                    <ChevronRight className="text-faint group-aria-expanded:rotate-90" />
                    <span className="truncate text-soft">{neutralise(row.name)}</span>
                  </>
                )}
              </button>
            </div>
          );
        }}
      />
    </nav>
  );
}
