import type { Suggestion } from "@lazy/core/suggest/suggest";
import type { ReactNode } from "react";
import { AreaField, VERBATIM } from "@/ui/field";
import { WithCode } from "@/ui/with-code";

type Props = { suggestion: Suggestion; toml: string; readOnly: boolean; onChange(toml: string): void };

export function ProposalField({ suggestion, toml, readOnly, onChange }: Props): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <AreaField
        label="Proposed settings"
        placeholder={
          '# None yet. Write your own, such as:\n[automation]\nsetup = "make deps"\naccept_check = "make test"'
        }
        className="max-h-96 min-h-24 font-mono text-xs read-only:bg-inset"
        readOnly={readOnly}
        value={toml}
        onChange={(event) => onChange(event.target.value)}
        {...VERBATIM}
      />
      <ul
        aria-label="Why this is proposed"
        className="wrap-anywhere flex flex-col gap-0.5 text-faint text-xs"
      >
        {toml !== suggestion.toml && <li className="font-medium">Before your edits</li>}
        {[...new Set(suggestion.reasons)].map((reason) => (
          <li key={reason}>
            <WithCode text={reason} />
          </li>
        ))}
      </ul>
    </div>
  );
}
