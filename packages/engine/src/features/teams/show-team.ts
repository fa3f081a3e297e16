import { allows, type Role } from "@lazy/core/access/roles";
import type { KeyView } from "@lazy/core/models/describe-key";

import type { z } from "zod";
import { keysOf } from "../../connections/stored-keys";
import type { Person } from "../../kernel/access/caller";
import { findTeam, type teamInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { readCapacity } from "../../kernel/runners-online";
import { mappedRoleOf } from "./mapped";

export type TeamView = {
  slug: string;
  role: Role;
  can_administer: boolean;
  /** `sign_on` is set where a group gives a role. `by_hand` is then what stays when the group goes. */
  members: {
    email: string;
    name: string;
    role: Role;
    sign_on: { role: Role; by_hand: Role | null } | null;
  }[];
  model_keys: KeyView[];
  sandbox: { ok: boolean; problem: string | null };
  task_count: number;
};

export async function showTeam(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<TeamView> {
  const { team, role } = await findTeam(engine, caller, input.team, "read");
  const teamId = team.id;
  const [members, keys, capacity, taskCount] = await Promise.all([
    engine.db.membership.findMany({
      where: { teamId },
      include: { user: true },
      orderBy: { user: { email: "asc" } },
    }),
    keysOf(engine, { teamId }),
    readCapacity(engine),
    engine.db.task.count({ where: { project: { teamId } } }),
  ]);
  return {
    slug: team.slug,
    role,
    can_administer: allows(role, "administer"),
    members: members.map(({ user, ...member }) => {
      const mapped = mappedRoleOf(engine.env, member);
      const sign_on = mapped && { role: mapped, by_hand: member.handRole };
      return { email: user.email, name: user.name, role: member.role, sign_on };
    }),
    model_keys: keys,
    sandbox:
      capacity.kind === "ready" ? { ok: true, problem: null } : { ok: false, problem: capacity.problem },
    task_count: taskCount,
  };
}
