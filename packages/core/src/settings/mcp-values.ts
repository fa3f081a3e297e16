import { z } from "zod";
import { LIMITS } from "../limits";
import { argument } from "./values";

/** Claude Code or Codex would drop a server of one of these names, without a word. */
const AGENTS_OWN = ["workspace", "ide", "claude-in-chrome", "computer-use", "codex_apps"];

/** With no `__`, which agents put between a server's name and its tool's. `lazy` begins Lazy's own tools. */
export const SERVER_NAME = new RegExp(
  `^(?!lazy([_-]|$)|(${AGENTS_OWN.join("|")})$)(?=.{1,${LIMITS.mcpNameChars}}$)[a-z][a-z0-9]*([_-][a-z0-9]+)*$`,
  "i",
);

export const SERVER_NAME_FORM = `name a server with up to ${LIMITS.mcpNameChars} letters and digits, which a single - or _ may part; "lazy" is taken, as are ${AGENTS_OWN.join(", ")}`;

const NAMES_A_CREDENTIAL = /key|token|secret|password|auth/i;

function isServerAddress(text: string): boolean {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return false;
  return ![...url.searchParams.keys()].some((name) => NAMES_A_CREDENTIAL.test(name));
}

/** It may have a query, in which some servers take their options. */
export const serverAddress = z
  .string("give a URL, in quotes")
  .trim()
  .max(LIMITS.addressChars, `the limit is ${LIMITS.addressChars} characters`)
  .refine(isServerAddress, {
    message: "give an http or https URL with no credential in it; that goes in Settings → MCP servers",
    abort: true,
  })
  .overwrite((text) => URL.parse(text)?.href ?? text);

const COMMAND = 'give a shell command, or a program and its arguments as a list, such as ["node", "mcp.js"]';

export const serverCommand = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z
    .array(argument(COMMAND), COMMAND)
    .max(LIMITS.listEntries, `the limit is ${LIMITS.listEntries} entries`)
    .refine(([program]) => program?.trim(), COMMAND),
);

/** A command of one entry is for the shell. */
export function argvOf(command: string[]): string[] {
  return command.length === 1 ? ["sh", "-c", ...command] : command;
}
