import type { ChangedFile } from "@lazy/core/tasks/views";
import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { VERBATIM } from "@/ui/field";

const LISTED = 500;

const MARKS = {
  added: { icon: SquarePlus, ink: "text-good" },
  deleted: { icon: SquareMinus, ink: "text-bad" },
  modified: { icon: SquareDot, ink: "text-warn" },
  renamed: { icon: SquareArrowRight, ink: "text-faint" },
};

export function FileList({
  files,
  onPick,
}: {
  files: ChangedFile[];
  onPick: (index: number) => void;
}): ReactNode {
  const [filter, setFilter] = useState("");
  const matches = [...files.entries()].filter(([, { path }]) =>
    path.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <nav aria-label="Changed files" className="flex w-60 shrink-0 flex-col border-r max-lg:hidden">
      <div className="flex h-12 shrink-0 items-center px-3">
        <input
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          className="control border-line py-0.75"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          {...VERBATIM}
        />
      </div>
      <ul className="overflow-y-auto px-3 pb-3">
        {matches.slice(0, LISTED).map(([index, { path, change }]) => {
          const { icon: Icon, ink } = MARKS[change];
          const slash = path.lastIndexOf("/");
          return (
            <li key={path}>
              <button
                type="button"
                title={path}
                onClick={() => onPick(index)}
                className="flex h-7 w-full items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover"
              >
                <Icon role="img" aria-label={change} className={ink} />
                <span className="truncate">{path.slice(slash + 1)}</span>
                <span className="flex-1 truncate text-left text-faint text-xs">
                  {path.slice(0, Math.max(slash, 0))}
                </span>
              </button>
            </li>
          );
        })}
        {matches.length === 0 && <li className="p-2 text-faint">No file matches.</li>}
        {matches.length > LISTED && (
          <li className="p-2 text-faint text-xs">{matches.length - LISTED} more. Type to find one.</li>
        )}
      </ul>
    </nav>
  );
}
