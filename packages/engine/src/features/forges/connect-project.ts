import { LazyError } from "@lazy/core/errors";
import type { ConnectionView } from "@lazy/core/forge/views";
import { LIMITS } from "@lazy/core/limits";
import { secretInput } from "@lazy/core/text/inputs";
import type { ForgeLink, Project } from "@lazy/db/client";
import { FORGES, wordsOf } from "@lazy/forge/forges";
import { z } from "zod";
import { openOrigin } from "../../branches/origin/origin";
import { openForge } from "../../connections/open-forge";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { transact } from "../../kernel/transact";
import { requireNoPulls } from "./disconnect-project";
import { linkByToken } from "./link-by-token";
import { linkByApp, type NewLink, saveLink } from "./links";
import { addressOf, forgeByHost, locateRepository } from "./locate-repository";
import { showConnection } from "./show-connection";

export const webAddressInput = z
  .url({ protocol: /^https?$/, error: "give an http or https URL" })
  .max(LIMITS.addressChars)
  .refine((url) => !/[@?#]/.test(url), "leave out any user name, query or fragment")
  .overwrite((url) => (URL.parse(url)?.href ?? url).replace(/\/+$/, ""));

export const connectProjectInput = projectInput.extend({
  /** With none, it is the forge that the project is connected to, the one that its origin's host has, or GitHub. */
  forge: z
    .string()
    .trim()
    .toLowerCase()
    .refine((id) => FORGES.has(id), `choose one of ${[...FORGES.keys()].join(", ")}; Forgejo is gitea`)
    .optional(),
  /** With none, the project connects through one of the team's installations of the GitHub App. */
  token: secretInput.optional(),
  api_url: webAddressInput.optional(),
  /** Replaces the webhook's secret, which is otherwise kept. */
  new_secret: z.boolean().optional(),
});

/** Connects the origin's own repository, never another. With a token, the webhook's secret is shown only here. */
export async function connectProject(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof connectProjectInput>,
): Promise<ConnectionView & { webhook_secret: string | null }> {
  const scope = await findProject(engine, caller, input.project, "administer");
  const { project } = scope;
  const projectId = project.id;
  const { token, api_url: apiUrl, new_secret: newSecret } = input;
  const before = await engine.db.forgeLink.findUnique({ where: { projectId } });
  const forge = input.forge ?? before?.forge ?? forgeByHost(project.origin) ?? "github";
  const link = token
    ? await linkByToken(engine, caller, project, { forge, token, apiUrl, newSecret }, before)
    : await linkThroughApp(engine, project, forge);
  const missingPermissions = await (await openForge(engine, link)).missingPermissions();
  // From now on git uses the link's token, so one that git refuses would strand the project.
  if (addressOf(project.origin)?.isHttp) await openOrigin(engine, { ...project, newLink: link });

  await transact(engine, async (change) => {
    await lockProject(change, projectId);
    // The token that git gets must go only to the origin that it was tested on.
    if (!(await change.tx.project.count({ where: { id: projectId, origin: project.origin } })))
      throw new LazyError("busy", "The project's origin has just been changed. Connect it again.");
    const current = await change.tx.forgeLink.findUnique({ where: { projectId } });
    if (current && !isSameRepository(current, link)) await requireNoPulls(change, current);
    await saveLink(change, projectId, { ...link, missingPermissions });
    const detail = `${link.repository} on ${wordsOf(forge).name}, by ${token ? "a token" : "the App"}`;
    await audit(change, scope, caller, "forge.connected", detail);
  });
  const sealed = link.sealedWebhookSecret;
  return {
    ...(await showConnection(engine, caller, input)),
    webhook_secret: sealed && engine.secrets.open(sealed, project.teamId),
  };
}

/** The API's address may have changed with the forge's, so it does not count. */
function isSameRepository(current: ForgeLink, link: NewLink): boolean {
  return current.forge === link.forge && current.repositoryId === link.repositoryId;
}

async function linkThroughApp(engine: Engine, project: Project, forge: string): Promise<NewLink> {
  if (forge !== "github")
    throw new LazyError("invalid", `${wordsOf(forge).name} is connected with a token. Give one.`);
  const { repository } = locateRepository(project.origin, forge, undefined);
  const { link, cloneUrl } = await linkByApp(engine, project.teamId, repository);
  const { origin: site, hostname } = new URL(cloneUrl);
  const origin = addressOf(project.origin);
  // The App's tokens are sent to the origin, which must therefore be the App's own GitHub.
  if (origin?.isHttp ? origin.site !== site : origin?.host !== hostname)
    throw new LazyError(
      "invalid",
      `The origin is not on ${site}, where the App is. Connect it with a token.`,
    );
  await (await openForge(engine, link)).repository();
  return link;
}
