import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { oneLine } from "@lazy/core/text/harmless";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import { WORKSPACE } from "../box";

/** A call to one of Lazy's tools may wait for other tasks, so no agent's own time limit may cut it. */
export const LONGEST_TOOL_CALL_MS = 7 * 24 * 60 * 60_000;

/** The CLIs' own limit, which a short watchdog does not lower. */
const LEAST_COMMAND_MS = 2 * 60_000;

/** A command is cut shortly before the watchdog would fire, so that one which hangs does not crash the turn. */
export function longestCommandMs({ watchdog_ms }: Pick<TurnAssignment, "watchdog_ms">): number {
  const wanted = Math.floor(0.9 * watchdog_ms) || LONGEST_TOOL_CALL_MS;
  return Math.min(Math.max(wanted, LEAST_COMMAND_MS), LONGEST_TOOL_CALL_MS);
}

/** The field that says most about a call, in order of preference. */
const SUMMARY_FIELDS = ["command", "file_path", "notebook_path", "pattern", "query", "description", "note"];

/** Lazy's tools go by their own names, whatever an agent puts before them. */
export function toolCallEvent(
  id: string,
  name: string,
  input: Record<string, unknown>,
  title?: string,
): TranscriptEvent {
  const values = [title, ...SUMMARY_FIELDS.map((field) => input[field]), ...Object.values(input)];
  const telling = values.find((value) => typeof value === "string") ?? "";
  return {
    type: "tool_call",
    id,
    name: name.replace(/^(mcp__)?lazy[_./]+(?=lazy_)/, ""),
    summary: oneLine(telling.slice(0, 1000).replaceAll(`${WORKSPACE}/`, "")),
    input: JSON.stringify(input, null, 2),
  };
}
