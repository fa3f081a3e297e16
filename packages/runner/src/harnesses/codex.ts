import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { createCodexReader } from "./codex-events";
import { codexHome } from "./codex-home";
import { watchCodexLogin } from "./codex-login";
import { bundledDidNotStart, crashed, mountBundled } from "./endings";
import { readGuidance } from "./guidance";
import type { HarnessAdapter, StepInput } from "./harness";
import { writeHomeFiles } from "./home-files";
import { loginOf, MODEL_VARIABLES, modelFor } from "./model-access";
import { createTail, jsonLines } from "./output";

const NAME = "Codex";
/** The whole folder, because Codex looks for its own tools beside its program. */
const FOLDER = "/lazy/codex";
const PROGRAM = `${FOLDER}/bin/codex`;
const SESSIONS = ".codex/sessions";

function commandLine({ assignment, conversationId, pictures }: StepInput): string[] {
  const model = modelFor(assignment);
  return [
    PROGRAM,
    "exec",
    "--json",
    // Codex runs in Lazy's sandbox, and needs none of its own.
    "--dangerously-bypass-approvals-and-sandbox",
    // For Lazy's own hook. A repository's hooks are read only if it is trusted.
    "--dangerously-bypass-hook-trust",
    ...(model ? [`--model=${model}`] : []),
    ...(conversationId ? ["resume", conversationId] : []),
    "-",
    // Last, because the option takes every word that follows it.
    ...pictures.flatMap(({ path }) => ["--image", path]),
  ];
}

export const codex: HarnessAdapter = {
  conversationFolder: SESSIONS,
  takesPictures: true,
  // On a connector, Codex may be a single file.
  mounts: ({ codex }) =>
    mountBundled(
      NAME,
      codex,
      codex && statSync(codex, { throwIfNoEntry: false })?.isFile() ? PROGRAM : FOLDER,
    ),
  async begin(input) {
    const { box, notes, emit, onAnswer, onProgress, conversationId } = input;
    const argv = commandLine(input);
    await writeHomeFiles(box, codexHome(input, await readGuidance(box)));
    const read = createCodexReader(`${randomUUID().slice(0, 8)}-`);
    const login = loginOf(input.assignment.model);
    const watch = login && watchCodexLogin(input, SESSIONS);
    const errors = createTail(2000, input.mask);
    let threadId: string | undefined;
    let failure: string | null | undefined;
    let hasAnswered = false;
    let report = "";
    const lines = jsonLines(emit, (json) => {
      const line = read(json);
      for (const event of line.events) {
        emit(event);
        if (event.type === "text") report = event.text;
      }
      threadId ??= line.threadId;
      if (line.failure !== undefined) failure = line.failure;
      if (line.error) watch?.readFailure(line.error);
      if (!line.isAnswer || !threadId) return;
      hasAnswered = true;
      // Codex prints no id that its files hold but the thread's. It stores a prompt before it sends it.
      onAnswer({ conversationId: threadId, mark: threadId });
      if (line.isModelsOwn) notes.onAnswer(threadId);
      onProgress();
      void watch?.countReplies();
    });
    return {
      argv,
      env: login?.proxies ?? MODEL_VARIABLES.openai,
      stdout: lines.write,
      stderr: (data) => errors.add(String(data)),
      async end(exit) {
        lines.end();
        await watch?.countReplies();
        if (failure === null) return { kind: "completed", report };
        if (exit.startError) return bundledDidNotStart(NAME, exit);
        const said = failure ?? errors.text().replace(/^warning: Untrusted project.*\n?/m, "");
        const isUnreadable = !threadId && /thread\/resume/.test(said) && !/MCP/.test(said);
        const isTooLong = !hasAnswered && /context window/.test(said);
        if (conversationId && (isUnreadable || isTooLong)) return { kind: "conversation_lost" };
        return crashed(NAME, exit, said);
      },
    };
  },
};
