import type { AdoptableView } from "@lazy/core/forge/views";
import type { ForgeWords } from "@lazy/core/forge/words";
import type { ReactNode } from "react";

const SHOWN = 50;

type Props = {
  words: ForgeWords;
  pulls: AdoptableView["pulls"];
  typed: string;
  onPick(source: string): void;
};

/** The pull requests that are no tasks yet, narrowed by what is typed. */
export function OpenPulls({ words, pulls, typed, onPick }: Props): ReactNode {
  const { pull: noun, mark } = words;
  const wanted = typed.trim().toLowerCase();
  const picked = pulls.find(({ number }) => `${mark}${number}` === wanted);
  // A choice leaves the others in view, so that the arrow keys can move on.
  const fitting = pulls.filter(
    ({ number, title, author, branch, url }) =>
      picked ||
      `${mark}${number} ${title} ${author} ${branch}`.toLowerCase().includes(wanted) ||
      url === wanted,
  );
  const shown = fitting.filter((pull, at) => at < SHOWN || pull === picked);
  if (!shown.length)
    return pulls.length ? null : <p className="text-soft">No open {noun} is waiting to be adopted.</p>;
  return (
    <div className="flex flex-col gap-1.5">
      <div role="radiogroup" aria-label={`Open ${noun}s`} className="rows max-h-72 overflow-y-auto">
        {shown.map(({ number, title, author, branch, target }) => (
          <label
            key={number}
            className="flex items-center gap-3 px-3 py-2 hover:bg-hover has-checked:bg-inset"
          >
            <input
              type="radio"
              name="pull"
              className="size-4 shrink-0 accent-accent-fill"
              checked={picked?.number === number}
              onChange={() => onPick(`${mark}${number}`)}
            />
            <span className="min-w-0">
              <span className="block truncate font-medium">{title}</span>
              <span className="block truncate text-faint text-xs">
                {mark}
                {number} by {author} · {branch} → {target}
              </span>
            </span>
          </label>
        ))}
      </div>
      {fitting.length > shown.length && (
        <p className="text-faint text-xs">{fitting.length - shown.length} more. Type to narrow the list.</p>
      )}
    </div>
  );
}
