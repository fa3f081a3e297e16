/** For an agent that starts although one of the project's MCP servers did not. */
export function unavailableServerPrompt(name: string, problem: string): string {
  return `The project's MCP server "${name}" is not available in this turn, so any of its tools that you see will fail. Go on without it, and say in your report what that kept you from doing. The people on this task were told why: ${problem}`;
}

/** The answer to a call that a read-only turn may not make. */
export function readOnlyRefusal(server: string, tool: string): string {
  return `This turn is read-only, and the MCP server "${server}" does not mark ${tool} as read-only, so Lazy did not call it. Use the server's read-only tools, or say in your answer what you would have done.`;
}
