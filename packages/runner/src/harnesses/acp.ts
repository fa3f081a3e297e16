import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { type ClientContext, type PromptResponse, RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "@lazy/core/errors";
import { PICTURES_LEFT_OUT } from "@lazy/core/prompts/attachments-prompt";
import type { Outcome } from "@lazy/core/runner/protocol";
import { parseJson } from "@lazy/core/text/parse-json";
import { z } from "zod";
import type { Box } from "../box";
import { Failure } from "../run/outcomes";
import {
  acpEnvironment,
  CONVERSATION_FOLDER,
  CONVERSATION_PATH,
  refuseUntrustedPlugins,
  SESSION_LINKS,
} from "./acp-agents";
import { connectAgent } from "./acp-connection";
import { applyProfile, openSession } from "./acp-session";
import { createUpdates } from "./acp-updates";
import { commandIsMissing, crashed } from "./endings";
import { readGuidance, withGuidance } from "./guidance";
import type { HarnessAdapter } from "./harness";
import { writeHomeFiles } from "./home-files";
import { offeredServers } from "./mcp-servers";
import { createTail } from "./output";

const NAME = "The agent's program";
const AUTH_REQUIRED = -32000;
/** How long the agent has to write its files, once its input has ended. */
const EXIT_MS = 2000;
const INSTRUCTIONS_FILE = ".lazy/instructions.md";

/** Saved with the conversation: the agent's own id for it, and a digest of the instructions that it holds. */
const RECORD_FILE = "lazy.json";
const recordSchema = z.object({ session: z.string(), instructions: z.string() });

const digest = (text: string) => createHash("sha256").update(text).digest("hex");

async function readRecord(box: Box) {
  const read = await box.exec(["head", "-c", "10000", `${CONVERSATION_PATH}/${RECORD_FILE}`], {
    mayDecline: true,
  });
  return recordSchema.safeParse(parseJson(read.output)).data;
}

/** The protocol has no system prompt, so it goes before the prompt: whole, unless the conversation has it. */
function preamble(instructions: string, isKnown: boolean): string {
  const text = isKnown
    ? `Your standing instructions are unchanged. If you no longer have them, read ~/${INSTRUCTIONS_FILE}.`
    : `These are your standing instructions. They replace any earlier ones.\n\n${instructions}`;
  return `<standing_instructions>\n${text}\n</standing_instructions>\n\n`;
}

/** Any agent that speaks the Agent Client Protocol on its stdin and stdout. */
export const acp: HarnessAdapter = {
  conversationFolder: CONVERSATION_FOLDER,
  takesPictures: true,
  mounts: ({ opencode }) => (opencode ? [{ source: opencode, target: "/lazy/bin/opencode" }] : []),
  async begin({ mask, assignment, step, pictures, conversationId, box, emit, onAnswer, onProgress }) {
    await refuseUntrustedPlugins(box, assignment);
    const resumed = conversationId ? await readRecord(box) : null;
    if (resumed === undefined) return { kind: "conversation_lost" };
    const instructions = withGuidance(step.system_prompt, await readGuidance(box));
    await writeHomeFiles(box, { ...SESSION_LINKS, [INSTRUCTIONS_FILE]: instructions });

    const warn = (text: string) => emit({ type: "notice", level: "warning", text });
    const updates = createUpdates(emit, onProgress, mask);
    const errors = createTail(2000, mask);
    let isOpen = false;
    let hasAnswered = false;
    // Until the prompt is sent, updates replay the earlier turns.
    let noteAnswer: (() => void) | undefined;
    const { connection, stdin, stdout, end } = connectAgent(emit, (params) => {
      if (noteAnswer && updates.read(params)) noteAnswer();
    });

    async function converse(agent: ClientContext): Promise<Outcome> {
      const session = await openSession(
        agent,
        resumed?.session ?? null,
        offeredServers(assignment),
        await box.sandbox(),
      );
      if (!session) return { kind: "conversation_lost" };
      isOpen = true;
      await applyProfile(agent, session, assignment.agent, warn);
      const record = { session: session.id, instructions: digest(instructions) };
      await writeHomeFiles(box, { [`${CONVERSATION_FOLDER}/${RECORD_FILE}`]: JSON.stringify(record) });
      noteAnswer = () => {
        hasAnswered = true;
        onAnswer({ conversationId: digest(session.id), mark: record.instructions });
      };
      const texts = [preamble(instructions, resumed?.instructions === record.instructions), step.prompt];
      if (pictures.length && !session.takesPictures) texts.push(PICTURES_LEFT_OUT);
      const prompt = [
        ...texts.map((text) => ({ type: "text" as const, text })),
        ...(session.takesPictures ? pictures : []).map(({ type, base64 }) => ({
          type: "image" as const,
          mimeType: type,
          data: base64,
        })),
      ];
      const { stopReason } = await agent.request<PromptResponse>("session/prompt", {
        sessionId: session.id,
        prompt,
      });
      if (stopReason === "cancelled") return { kind: "crashed", detail: "The agent cancelled its own turn." };
      noteAnswer();
      const report = updates.end();
      if (stopReason !== "end_turn") warn(`The agent stopped early: ${stopReason}.`);
      return { kind: "completed", report };
    }

    const conversation = converse(connection.agent)
      .catch((error: unknown) => (error instanceof Error ? error : new Error(String(error))))
      .finally(() => stdin.end());
    const argv = assignment.agent.command;
    return {
      argv,
      env: acpEnvironment(assignment),
      stdin,
      lingers: conversation.then(() => setTimeout(EXIT_MS, undefined, { ref: false })),
      stdout,
      stderr: (data) => errors.add(String(data)),
      async end(exit) {
        end();
        const result = await conversation;
        updates.end();
        if (!(result instanceof Error)) return result;
        if (result instanceof Failure) return result.outcome;
        const missing = commandIsMissing(argv, exit);
        if (missing) return missing;
        const isRefusal = result instanceof RequestError;
        if (isRefusal && result.code === AUTH_REQUIRED) {
          const detail = `The agent wants a sign-in (${result.message}). Lazy gives it only the model key of its profile's credential.`;
          return { kind: "failed", cause: "bad_key", detail };
        }
        const isTooLong = !hasAnswered && /too long|context (window|length)/i.test(result.message);
        if (resumed && (!isOpen || isTooLong)) return { kind: "conversation_lost" };
        if (isRefusal)
          return { kind: "crashed", detail: `The agent reported an error: ${messageOf(result)}` };
        return crashed(NAME, exit, errors.text() || messageOf(result));
      },
    };
  },
};
