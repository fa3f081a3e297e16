import type { AgentLogin } from "@lazy/core/runner/assignment";
import { ENDPOINTS } from "@lazy/core/settings/agents";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import { z } from "zod";
import type { DirectModel } from "../gateway/direct-model";
import type { HomeFiles } from "./home-files";
import { proxiesForCommands } from "./model-access";

const COMMAND_VARIABLES = ".claude/command-variables.sh";

/** As settings on the command line too, so that neither a project's variables nor its settings move the login. */
export const OWN_PROVIDER = { ANTHROPIC_BASE_URL: ENDPOINTS.anthropic };

export function loginEnvironment({ home, folder, proxies }: AgentLogin): Record<string, string> {
  return {
    ...OWN_PROVIDER,
    ...proxies,
    CLAUDE_ENV_FILE: `${SANDBOX_HOME}/${COMMAND_VARIABLES}`,
    // The login stays where it is, be that a keychain, while settings and conversation are the task's.
    HOME: home,
    CLAUDE_SECURESTORAGE_CONFIG_DIR: folder ?? "",
    CLAUDE_CONFIG_DIR: `${SANDBOX_HOME}/.claude`,
  };
}

export function loginFiles(login: AgentLogin, env: Record<string, string>): HomeFiles {
  const lines = proxiesForCommands(login, env).map(([name, value]) => `export ${name}='${value}'\n`);
  return { [COMMAND_VARIABLES]: lines.join("") };
}

const reply = z.object({ id: z.string(), model: z.string(), usage: z.unknown() });

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message: reply, error: z.string().optional() }),
  z.object({
    type: z.literal("stream_event"),
    event: z.discriminatedUnion("type", [
      z.object({ type: z.literal("message_start"), message: reply }),
      z.object({ type: z.literal("message_delta"), usage: z.unknown() }),
    ]),
  }),
  z.object({ type: z.literal("system"), error_status: z.union([z.literal(401), z.literal(403)]) }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.literal("rejected"),
      resetsAt: z.number(),
      isUsingOverage: z.literal(false).optional(),
    }),
  }),
]);

/** Reads usage and refusals from the CLI's output. A reply's last count comes only with its partial messages. */
export function createLoginReader(direct: DirectModel): (json: unknown) => void {
  let streaming: z.infer<typeof reply> | undefined;
  return (json) => {
    const line = lineSchema.safeParse(json).data;
    switch (line?.type) {
      case "assistant":
        if (line.error === "authentication_failed") direct.refuse({ status: 401, message: "" });
        else if (line.message.model !== "<synthetic>") direct.count(line.message);
        break;
      case "stream_event":
        if (line.event.type === "message_start") streaming = line.event.message;
        else if (streaming) direct.count({ ...streaming, usage: line.event.usage });
        break;
      case "system":
        direct.refuse({ status: line.error_status, message: "" });
        break;
      case "rate_limit_event":
        direct.refuse({ status: 429, message: "the plan's limit", resets_at: line.rate_limit_info.resetsAt });
    }
  };
}
