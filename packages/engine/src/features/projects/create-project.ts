import { newProjectNameSchema } from "@lazy/core/access/names";
import { parseOrigin } from "@lazy/core/access/origin";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, secretInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findTeam } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { linkByApp } from "../forges/links";
import { addProject } from "./add-project";
import { type ProjectView, projectView } from "./project-view";

export const createProjectInput = z.object({
  project: newProjectNameSchema,
  /** A git URL or a path on the server. With none, Lazy hosts the repository. */
  origin: z.string().max(LIMITS.addressChars, `the limit is ${LIMITS.addressChars} characters`).optional(),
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
  if (input.token && origin?.kind !== "http") {
    throw new LazyError(
      "invalid",
      "An access token needs an https origin. Change the origin, or leave the token out.",
    );
  }
  if (input.deploy_key_id) {
    if (origin?.kind !== "ssh") {
      throw new LazyError(
        "invalid",
        "A deploy key needs an SSH origin, such as git@host:repo.git. Change the origin.",
      );
    }
    if (!(await engine.db.deployKey.count({ where: { id: input.deploy_key_id, teamId } }))) {
      throw new LazyError("not_found", "Deploy key not found in this team. Generate a new one.");
    }
  }
  const project = await addProject(engine, caller, scope.team, {
    slug: input.project.slug,
    scripted: false,
    origin: origin?.address ?? null,
    // The App's GitHub is the operator's choice.
    originSetByOperator: caller.isOperator || installed !== null,
    newLink: installed?.link,
    sealedOriginToken: input.token ? engine.secrets.seal(input.token, teamId) : null,
    deployKeyId: input.deploy_key_id ?? null,
  });
  return projectView(engine, { ...scope, project });
}
