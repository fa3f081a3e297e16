import type { Account } from "@lazy/core/forge/facts";
import { z } from "zod";
import { fallbackOn } from "../http/failures";
import { id } from "../http/shapes";
import type { Client } from "./client";
import { account } from "./shapes";

// No one route says who may write. That of a collaborator's permission answers only admins, and says "none" for
// someone who writes through a team. The assignees are all the writers, and the members of some lesser teams.

const isWrite = (access: string | undefined): boolean => ["write", "admin", "owner"].includes(access ?? "");

const teamShape = z
  .object({ id, permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })
  .transform(({ id, permission, units_map }) => ({
    id,
    isOwners: permission === "owner",
    writes: isWrite(units_map?.["repo.code"] ?? permission),
  }));

/** `members` is null where the token may not see them. */
type Team = { isOwners: boolean; writes: boolean; members: Account[] | null };

/** Null if every assignee may write, because no lesser team has the repository. */
async function listMixedTeams({ read, list }: Client): Promise<Team[] | null> {
  // A person's repository has no teams, and answers 405.
  const found = await read(z.array(teamShape), "GET {repo}/teams").catch(fallbackOn([405], []));
  if (found.every(({ writes }) => writes)) return null;
  const teams: Team[] = [];
  for (const { id, ...team } of found) {
    const members = await list(account, "GET /teams/{id}/members", { id }).catch(
      fallbackOn([403, 404], null),
    );
    teams.push({ ...team, members });
  }
  return teams;
}

/** Where it cannot be told, the answer is no. */
export async function mayWrite(client: Client, { id, login }: Account): Promise<boolean> {
  const { read } = client;
  const isAmong = (accounts: Account[] | null) => accounts?.some((one) => one.id === id);
  if (!id || !isAmong(await read(z.array(account), "GET {repo}/assignees"))) return false;
  const teams = await listMixedTeams(client);
  if (!teams || teams.some(({ writes, members }) => writes && isAmong(members))) return true;
  if (teams.every(({ writes, members }) => writes || isAmong(members) === false)) return true;
  const own = await read(
    z.object({ permission: z.string() }),
    "GET {repo}/collaborators/{login}/permission",
    {
      login,
    },
  ).catch(fallbackOn([403, 404], null));
  return isWrite(own?.permission);
}

/** Whether `mayWrite` can place the members of each team. Only an owner sees the owners, and they need no other team. */
export async function seesAllWriters(client: Client): Promise<boolean> {
  return (await listMixedTeams(client))?.every(({ isOwners, members }) => isOwners || members) ?? true;
}
