import type { Harness } from "@lazy/core/settings/agents";
import { claudeCode } from "./claude-code";
import { command } from "./command";
import type { HarnessAdapter } from "./harness";

export const HARNESS_ADAPTERS: Record<Harness, HarnessAdapter> = { "claude-code": claudeCode, command };
