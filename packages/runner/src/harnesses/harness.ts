import type { TurnAssignment } from "@lazy/core/runner/assignment";
import type { Outcome, Step } from "@lazy/core/runner/protocol";
import type { Mask } from "@lazy/core/text/mask";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import type { Exit, Mount } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import type { DirectModel } from "../gateway/direct-model";

/** Where the agents' programs are on the host; for Codex, a folder. Null if one is not installed. */
export type Programs = { claude: string | null; codex: string | null; opencode: string | null };

/** The model has answered the step's prompt. The harness's files hold the answer once they hold `mark`. */
export type Answered = { conversationId: string; mark: string };

/** An attachment as the model is to see it. `path` is in the sandbox. */
export type Picture = { name: string; type: string; path: string; base64: string };

export type Said = { text: string; pictures: Picture[] };

/** The notes that people write while a step runs. A harness that does not ask gets them in a later step. */
export type NoteSource = {
  /** Words for the main conversation's next request, if there are any. */
  take(way: { takesPictures: boolean }): Promise<Said | null>;
  /** The model has replied in the main conversation. The harness's files hold the reply once they hold `mark`. */
  onAnswer(mark: string): void;
};

export type StepInput = {
  assignment: TurnAssignment;
  step: Step;
  /** They go with the step's prompt. */
  pictures: Picture[];
  /** The conversation to resume. */
  conversationId: string | null;
  systemPromptFile: string;
  box: Box;
  mask: Mask;
  /** Added to the agent's environment: the proxy, package caches. */
  env: Record<string, string>;
  /** An agent with a login reports the model's replies here. */
  direct: DirectModel;
  notes: NoteSource;
  emit(event: TranscriptEvent): void;
  onAnswer(answered: Answered): void;
  /** The agent completed a step of its own. It feeds the watchdog, so a retry or a heartbeat is not one. */
  onProgress(): void;
};

/** A command line, and the reading of what it prints. */
export type AgentProcess = {
  argv: string[];
  env: Record<string, string>;
  /** In place of the step's prompt. */
  stdin?: string | AsyncIterable<Buffer>;
  /** Resolves once the agent has done its work. It is then killed if it still runs. */
  lingers?: Promise<void>;
  stdout(data: Buffer): void;
  stderr(data: Buffer): void;
  end(exit: Exit): Outcome | Promise<Outcome>;
};

export type HarnessAdapter = {
  /** The folder in the agent's home that holds its conversation; null if it keeps none. */
  conversationFolder: string | null;
  takesPictures: boolean;
  mounts(programs: Programs): Mount[];
  /** Gives an outcome if that is known without starting the agent. */
  begin(input: StepInput): Promise<AgentProcess | Outcome>;
};
