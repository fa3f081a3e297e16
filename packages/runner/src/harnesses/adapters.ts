import type { Harness } from "@lazy/core/settings/agents";
import { acp } from "./acp";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { command } from "./command";
import type { HarnessAdapter } from "./harness";

export const HARNESS_ADAPTERS: Record<Harness, HarnessAdapter> = {
  "claude-code": claudeCode,
  codex,
  acp,
  command,
};
