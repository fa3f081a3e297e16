import { LIMITS } from "@lazy/core/limits";
import { parseJson } from "@lazy/core/text/parse-json";
import { z } from "zod";
import { GATEWAY_URL, type Route } from "./gateway";

const PATH = "/hooks/codex";
export const CODEX_HOOK_URL = `${GATEWAY_URL}${PATH}`;

/** Only a subagent has an id. */
const fromMainAgent = z.object({ hook_event_name: z.literal("PostToolUse"), agent_id: z.null().optional() });

/** Answers the hook that Codex runs after each tool call, with any new notes. */
export function codexHookRoute(takeNotes: () => Promise<string | null>): Route {
  return {
    method: "POST",
    path: PATH,
    maxBodyBytes: LIMITS.modelRequestBytes,
    async answer({ body }) {
      const notes = fromMainAgent.safeParse(parseJson(String(body))).success && (await takeNotes());
      const output = notes && { hookEventName: "PostToolUse", additionalContext: notes };
      const text = JSON.stringify(output ? { hookSpecificOutput: output } : {});
      return { status: 200, headers: { "content-type": "application/json" }, body: [text] };
    },
  };
}
