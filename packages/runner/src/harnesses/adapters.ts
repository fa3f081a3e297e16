import type { Harness } from "@lazy/core/settings/agents";
import { claudeCode } from "./claude-code";
import { command } from "./command";
import type { HarnessAdapter } from "./harness";

export const HARNESS_ADAPTERS = { "claude-code": claudeCode, command } as Record<Harness, HarnessAdapter>;
