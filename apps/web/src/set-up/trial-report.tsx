import type { ReactNode } from "react";
import type { TrialReading } from "@/client/trpc";
import { Callout } from "@/ui/callout";
import { Ago } from "@/ui/time";
import { WithCode } from "@/ui/with-code";
import { TrialStages } from "./trial-stages";

const TONES = { queued: "info", running: "info", passed: "good", failed: "error", stopped: "info" } as const;

/** `shown` is the proposal on the page, or null if there is none. A pass of other settings is no pass of those. */
export function TrialReport({ reading, shown }: { reading: TrialReading; shown: string | null }): ReactNode {
  const { state, summary, branch, commit, toml, started_by, created_at, stages } = reading.trial;
  const isOfShown = (toml?.trim() ?? null) === (shown?.trim() ?? null);
  const unsaved = isOfShown
    ? "the settings above"
    : shown === null
      ? "a proposal"
      : "other settings than those above";
  const hasCaveat = stages.some(
    ({ name, state, warnings }) => warnings.length > 0 || (name === "check" && state === "skipped"),
  );
  const tone =
    state !== "passed"
      ? TONES[state]
      : !isOfShown && shown !== null
        ? "info"
        : hasCaveat
          ? "warning"
          : "good";
  return (
    <>
      <Callout tone={tone} title={<WithCode text={summary} />}>
        {started_by} tried {toml === null ? "the settings as saved then" : unsaved} on {branch} at{" "}
        <code className="text-xs">{commit.slice(0, 7)}</code>, <Ago at={created_at} />.
      </Callout>
      <TrialStages reading={reading} />
    </>
  );
}
