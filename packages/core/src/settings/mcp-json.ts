import { readJson } from "../evidence/documents";
import { LIMITS } from "../limits";
import { decodeText } from "../text/decode";
import { clip, oneLine } from "../text/harmless";
import { nameSome } from "../text/name-some";
import type { Harness } from "./agents";
import { isTable, keysOf, valueAt } from "./tables";

/** Where a repository lists MCP servers for Claude Code. */
export const MCP_JSON = ".mcp.json";

type Facts = {
  /** The names of the project's own servers. */
  configured: string[];
  isTrusted: boolean;
  /** The agent of a turn. Null asks about all of the project's. */
  harness: Harness | null;
};

/**
 * Names the servers of a repository's `.mcp.json` that agents do not get, or is null if they miss none.
 * Only names are quoted, since the rest may hold a credential.
 */
export function mcpJsonNotice(file: Buffer | null, { configured, isTrusted, harness }: Facts): string | null {
  if (!file || (isTrusted && harness === "claude-code")) return null;
  const text = decodeText(file);
  if (!text.trim()) return null;
  const ignored = `The repository's ${MCP_JSON} is ignored${isTrusted ? " by every agent but Claude Code" : ""}`;
  const json = readJson(text);
  const servers = valueAt(json, ["mcpServers"]) ?? valueAt(json, ["servers"]);
  if (!isTable(servers))
    return `${ignored}, and Lazy finds no "mcpServers" in it. To give agents a server, add it to Settings → Configuration as [mcp.NAME].`;
  const simple = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const own = new Set(configured.map(simple));
  const missed = keysOf(servers).filter((name) => !own.has(simple(name)));
  if (missed.length === 0) return null;
  const names = nameSome(missed.sort().map((name) => `"${clip(oneLine(name), LIMITS.nameChars)}"`));
  const orTrust =
    !isTrusted && (harness ?? "claude-code") === "claude-code"
      ? " Or let Claude Code run the file as it is, with sandbox.trust_repo_agent_config."
      : "";
  return `${ignored}, and with it ${missed.length === 1 ? "the server" : "the servers"} ${names}. Add those that agents need to Settings → Configuration, each as [mcp.NAME] with a url or a command.${orTrust}`;
}
