import { newProjectNameSchema } from "@lazy/core/access/names";
import { parseOrigin } from "@lazy/core/access/origin";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, secretInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { openForge } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import { findTeam } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { linkByApp } from "../forges/links";
import { addProject } from "./add-project";
import { originInput, sealCredential } from "./origin-input";
import { type ProjectView, projectView } from "./project-view";

export const createProjectInput = z.object({
  project: newProjectNameSchema,
  /** A git URL or a path on the server. With none, Lazy hosts the repository. */
  origin: originInput.optional(),
  token: secretInput.optional(),
  deploy_key_id: z.uuid().optional(),
  /** In place of an origin: `owner/name` of a repository in one of the team's installations of the GitHub App. */
  repository: lineInput(LIMITS.addressChars).optional(),
});

export async function createProject(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof createProjectInput>,
): Promise<ProjectView> {
  const scope = await findTeam(engine, caller, input.project.team, "administer");
  const teamId = scope.team.id;
  if (input.repository && (input.origin || input.token))
    throw new LazyError(
      "invalid",
      "A repository of the GitHub App needs no origin and no token. Leave those out.",
    );
  const installed = input.repository !== undefined ? await linkByApp(engine, teamId, input.repository) : null;
  const address = installed?.cloneUrl ?? input.origin;
  const origin = address === undefined ? null : parseOrigin(address);
  const credential = await sealCredential(engine, teamId, origin, input);
  const newLink = installed && {
    ...installed.link,
    missingPermissions: await (await openForge(engine, installed.link)).missingPermissions(),
  };
  const project = await addProject(engine, caller, scope.team, {
    slug: input.project.slug,
    scripted: false,
    origin: origin?.address ?? null,
    // The App's GitHub is the operator's choice.
    originSetByOperator: caller.isOperator || installed !== null,
    newLink: newLink ?? undefined,
    ...credential,
  });
  return projectView(engine, { ...scope, project });
}
