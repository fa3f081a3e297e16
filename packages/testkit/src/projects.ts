import { randomBytes } from "node:crypto";
import type { AcceptView } from "@lazy/core/tasks/views";
import type { Api } from "./api-client";
import { commandAgent, createRepository, type Files } from "./repositories";

export type TestProject = { project: string; origin: string };

export function newProjectName(team = "default"): string {
  return `${team}/p-${randomBytes(4).toString("hex")}`;
}

/** Accepts as a person, and waits for the outcome. A refusal is thrown. */
export async function acceptTask(
  { api }: { api: Api },
  input: Parameters<Api["tasks"]["accept"]["mutate"]>[0],
) {
  let accept: AcceptView = await api.tasks.accept.mutate(input);
  while (accept.state === "landing")
    accept = await api.tasks.awaitAccept.query({ ...input, accept_id: accept.id });
  return accept;
}

/** A project of the team `default` on a checked-out repository. Unless `files` say otherwise, it needs no key. */
export async function createProject(
  server: { api: Api; scratch: string },
  files: Files = {},
  branch?: string,
): Promise<TestProject> {
  const all = { "README.md": "# Test\n", "lazy.toml": commandAgent("true"), ...files };
  const origin = await createRepository(server.scratch, all, branch);
  const project = newProjectName();
  await server.api.projects.create.mutate({ project, origin });
  return { project, origin };
}
