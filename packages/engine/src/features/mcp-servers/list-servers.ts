import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { MCP_JSON, mcpJsonNotice } from "@lazy/core/settings/mcp-json";
import type { Settings } from "@lazy/core/settings/schema";
import { lineInput } from "@lazy/core/text/inputs";
import { nameSome } from "@lazy/core/text/name-some";
import type { Project } from "@lazy/db/client";
import { readFollowingLinks } from "@lazy/git/instruction-files";
import { branchRef } from "@lazy/git/refs";
import type { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import type { Person } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";

export const serverInput = projectInput.extend({ name: lineInput(LIMITS.nameChars) });

/** One with neither `url` nor `command` has left the Configuration, and only its credential is still stored. */
export type ServerView = {
  name: string;
  url: string | null;
  command: string[] | null;
  /** It is sent only while its `url` is the server's. With no `header`, it is a Bearer token. */
  credential: { url: string; header: string | null; hint: string; updated_at: string } | null;
};

/** `notice` names the servers of the repository's `.mcp.json` that agents do not get. */
export type ServerList = { servers: ServerView[]; notice: string | null };

export function configuredServer({ mcp }: Settings, name: string): Settings["mcp"][string] {
  const server = Object.hasOwn(mcp, name) && mcp[name];
  if (server) return server;
  const names = Object.keys(mcp);
  const known = names.length ? `use one of ${nameSome(names)}, or add` : "add";
  throw new LazyError(
    "not_found",
    `The project has no MCP server ${name}: ${known} it to Settings → Configuration as [mcp.${name}].`,
  );
}

export async function ignoredServers(engine: Engine, project: Project): Promise<string | null> {
  const { id, defaultBranch } = project;
  if (!defaultBranch) return null;
  const { mcp, sandbox } = settingsOf(engine, project);
  const branch = branchRef(defaultBranch);
  return mcpJsonNotice(await readFollowingLinks(repoOf(engine, id), branch, MCP_JSON, LIMITS.manifestBytes), {
    configured: Object.keys(mcp),
    isTrusted: sandbox.trust_repo_agent_config,
    harness: null,
  });
}

export async function listServers(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<ServerList> {
  const scope = await findProject(engine, caller, input.project, "read");
  const project = await refreshIfReachable(engine, scope.project);
  const configured = new Map(Object.entries(settingsOf(engine, project).mcp));
  const rows = await engine.db.mcpCredential.findMany({ where: { projectId: project.id } });
  const credentials = new Map(
    rows.map(({ name, url, header, hint, updatedAt }) => [
      name,
      { url, header, hint, updated_at: updatedAt.toISOString() },
    ]),
  );
  const servers = [...new Set([...configured.keys(), ...credentials.keys()])].sort().map((name) => ({
    name,
    url: configured.get(name)?.url ?? null,
    command: configured.get(name)?.command ?? null,
    credential: credentials.get(name) ?? null,
  }));
  return { servers, notice: await ignoredServers(engine, project) };
}
