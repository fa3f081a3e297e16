import { allows } from "@lazy/core/access/roles";
import { LazyError } from "@lazy/core/errors";
import type { Repository } from "@lazy/core/forge/facts";
import { LIMITS } from "@lazy/core/limits";
import { referenceInput } from "@lazy/core/text/inputs";
import {
  authorizeUrl,
  exchangeOAuthCode,
  installationsOf,
  type UserInstallation,
} from "@lazy/forge/github/app";
import { z } from "zod";
import { requireApp } from "../../connections/github-app";
import { siteOf } from "../../connections/open-forge";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";
import { installedUrl, type returnInput } from "./github-app";
import { issueTicket, readTicket } from "./tickets";

// The `installation_id` that GitHub puts in a URL can be forged, so it is never read. An admin is offered
// what their own token shows, and gives the team only the repositories that they may push to.

export type InstallationsView = {
  has_app: boolean;
  /** For an admin: where to install the App, and where to confirm an installation that exists. */
  urls: { install: string; confirm: string } | null;
  installations: { id: string; account: string; repositories: string[] }[];
};

export async function listInstallations(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<InstallationsView> {
  const { team, role } = await findTeam(engine, caller, input.team, "read");
  const app = await engine.db.githubApp.findFirst();
  const rows = await engine.db.installation.findMany({
    where: { teamId: team.id },
    orderBy: { account: "asc" },
  });
  const state = issueTicket(engine, caller, "visit", team.slug);
  return {
    has_app: app !== null,
    urls:
      app && allows(role, "administer")
        ? {
            install: `${app.htmlUrl}/installations/new?${new URLSearchParams({ state })}`,
            confirm: authorizeUrl(app, installedUrl(engine), state),
          }
        : null,
    installations: rows.map(({ installationId: id, account, repositories }) => ({
      id,
      account,
      repositories: (repositories as Repository[]).map(({ name }) => name).sort(),
    })),
  };
}

export type Offer = { account: string; repositories: number; ticket: string };

export async function offerInstallations(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof returnInput>,
): Promise<{ team: string; offers: Offer[] }> {
  const { team } = await findTeam(
    engine,
    caller,
    readTicket(engine, caller, "visit", input.state),
    "administer",
  );
  const app = await requireApp(engine);
  const site = siteOf(engine, { apiUrl: app.apiUrl, setByOperator: true });
  const clientSecret = engine.secrets.open(app.sealedClientSecret, app.appId);
  const reachable = await installationsOf(
    site,
    await exchangeOAuthCode(site, { ...app, clientSecret }, input.code),
  );
  return {
    team: team.slug,
    offers: reachable
      .filter(({ repositories }) => repositories.length)
      .map((found) => ({
        account: found.account,
        repositories: found.repositories.length,
        ticket: issueTicket(engine, caller, `installation ${team.id}`, found),
      })),
  };
}

export const linkInstallationInput = teamInput.extend({ ticket: z.string().max(LIMITS.requestBytes) });

/** Adds to the repositories that other admins have given the team. */
export async function linkInstallation(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof linkInstallationInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const { id, account, repositories } = readTicket<UserInstallation>(
    engine,
    caller,
    `installation ${team.id}`,
    input.ticket,
  );
  const key = { teamId: team.id, installationId: id };
  const where = { teamId_installationId: key };
  const before = ((await engine.db.installation.findUnique({ where }))?.repositories ?? []) as Repository[];
  const data = {
    account,
    repositories: [...new Map([...before, ...repositories].map((one) => [one.id, one])).values()],
  };
  await transact(engine, async (change) => {
    await change.tx.installation.upsert({ where, create: { ...key, ...data }, update: data });
    await audit(change, { team }, caller, "github.connected", `the App's installation on ${account}`);
  });
}

export const unlinkInstallationInput = teamInput.extend({ id: referenceInput });

export async function unlinkInstallation(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof unlinkInstallationInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const where = { teamId: team.id, installationId: input.id };
  const links = await engine.db.forgeLink.findMany({
    where,
    select: { project: { select: { slug: true } } },
  });
  if (links.length)
    throw new LazyError(
      "busy",
      `These projects use it: ${links.map(({ project }) => project.slug).join(", ")}. Disconnect them first.`,
    );
  await transact(engine, async (change) => {
    const { count } = await change.tx.installation.deleteMany({ where });
    if (count)
      await audit(change, { team }, caller, "github.disconnected", `the App's installation ${input.id}`);
  });
}
