import { allows, type Role } from "@lazy/core/access/roles";
import type { KeyView } from "@lazy/core/models/describe-key";

import type { z } from "zod";
import { keysOf } from "../../connections/stored-keys";
import type { Person } from "../../kernel/access/caller";
import { findTeam, type teamInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { readCapacity } from "../../kernel/runners-online";

export type TeamView = {
  slug: string;
  role: Role;
  can_administer: boolean;
  members: { email: string; name: string; role: Role }[];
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
    members: members.map(({ user, role }) => ({ email: user.email, name: user.name, role })),
    model_keys: keys,
    sandbox:
      capacity.kind === "ready" ? { ok: true, problem: null } : { ok: false, problem: capacity.problem },
    task_count: taskCount,
  };
}
