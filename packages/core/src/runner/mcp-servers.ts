/** `pinned_address` is as in `ModelAccess`. The credential is a header's name and its whole value. */
export type RemoteServer = {
  kind: "remote";
  url: string;
  pinned_address: string | null;
  credential: { header: string; value: string } | null;
};

/** How a server is reached, or why it cannot be, with the next step. */
export type ServerAccess =
  RemoteServer | { kind: "command"; argv: string[] } | { kind: "unavailable"; problem: string };

export type ServerTimeouts = { start_timeout: number; call_timeout: number };

/** One of the project's MCP servers, as a runner is told of it. */
export type ProjectServer = { name: string; access: ServerAccess } & ServerTimeouts;
