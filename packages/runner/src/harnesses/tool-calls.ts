import { oneLine } from "@lazy/core/text/harmless";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import { WORKSPACE } from "../box";

/** A call to one of Lazy's tools may wait for other tasks, so no agent's own time limit may cut it. */
export const LONGEST_TOOL_CALL_MS = 7 * 24 * 60 * 60_000;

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
