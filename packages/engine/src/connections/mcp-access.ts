import { bareHost, isInternalHost, isPublicAddress } from "@lazy/core/access/addresses";
import { isLazyError, LazyError } from "@lazy/core/errors";
import type { ProjectServer, RemoteServer, ServerAccess } from "@lazy/core/runner/mcp-servers";
import { argvOf } from "@lazy/core/settings/mcp-values";
import type { Settings } from "@lazy/core/settings/schema";
import type { McpCredential, Project } from "@lazy/db/client";
import { UNRESOLVED } from "@lazy/network/pin";
import { checkHost } from "../kernel/access/address-rule";
import type { Engine } from "../kernel/engine";

const USE_A_WORKER = "To use it, run the task on the install's workers.";

/** Its entry in `operatorAddresses`. An address that the operator opened to MCP is not thereby a model's. */
export const asMcpAddress = (url: string): string => `mcp ${url}`;

/** The address rule, for a server's `url`. */
export function pinServer(engine: Engine, url: string, setByOperator: boolean): Promise<string | null> {
  return checkHost(engine, bareHost(new URL(url)), { setByOperator, ifUnknown: "invalid" });
}

/** With no header of its own, a credential is a Bearer token. */
export function asHeader(header: string | null, value: string): RemoteServer["credential"] {
  return header ? { header, value } : { header: "Authorization", value: `Bearer ${value}` };
}

/** The server at `url`, with no credential. */
export async function remoteAccess(engine: Engine, project: Project, url: string): Promise<RemoteServer> {
  const pinned_address = await pinServer(engine, url, project.operatorAddresses.includes(asMcpAddress(url)));
  return { kind: "remote", url, pinned_address, credential: null };
}

async function onWorker(
  engine: Engine,
  project: Project,
  url: string,
  stored?: McpCredential,
): Promise<ServerAccess> {
  if (stored && stored.url !== url)
    throw new LazyError(
      "no_credential",
      `Its credential was saved for ${stored.url}, and is sent nowhere else. Replace or remove it in Settings → MCP servers.`,
    );
  const credential = stored && asHeader(stored.header, engine.secrets.open(stored.sealedValue, project.id));
  return { ...(await remoteAccess(engine, project, url)), credential: credential ?? null };
}

/** No stored credential is decrypted for a person's machine, and nothing opens up its network. */
async function onConnector(engine: Engine, url: string, stored?: McpCredential): Promise<ServerAccess> {
  if (stored)
    throw new LazyError("forbidden", `Its credential is never sent to a connector. ${USE_A_WORKER}`);
  const pinned_address = await pinServer(engine, url, false).catch((error: unknown) => {
    if (!isLazyError(error, "forbidden")) throw error;
  });
  const isPublic =
    pinned_address === UNRESOLVED
      ? !isInternalHost(bareHost(new URL(url)))
      : isPublicAddress(pinned_address ?? "");
  if (!pinned_address || !isPublic)
    throw new LazyError(
      "forbidden",
      `Its address is private, which a connector does not call. ${USE_A_WORKER}`,
    );
  return { kind: "remote", url, pinned_address, credential: null };
}

/** How each of these servers is reached, in the order of their names. */
export async function projectServers(
  engine: Engine,
  project: Project,
  mcp: Settings["mcp"],
  { isForConnector = false } = {},
): Promise<ProjectServer[]> {
  const entries = Object.entries(mcp).sort(([one], [other]) => (one < other ? -1 : 1));
  const credentials = entries.some(([, { url }]) => url)
    ? await engine.db.mcpCredential.findMany({ where: { projectId: project.id } })
    : [];
  async function accessTo(name: string, url: string): Promise<ServerAccess> {
    const stored = credentials.find((credential) => credential.name === name);
    try {
      return await (isForConnector
        ? onConnector(engine, url, stored)
        : onWorker(engine, project, url, stored));
    } catch (error) {
      if (!isLazyError(error)) throw error;
      return { kind: "unavailable", problem: error.message };
    }
  }
  return Promise.all(
    entries.map(async ([name, { url, command = [], ...timeouts }]) => ({
      name,
      ...timeouts,
      access: url ? await accessTo(name, url) : { kind: "command" as const, argv: argvOf(command) },
    })),
  );
}
