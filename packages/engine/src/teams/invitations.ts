import { isAtLeast, ROLES, type Role } from "@lazy/core/access/roles";
import { LazyError } from "@lazy/core/errors";
import { secretInput } from "@lazy/core/text/inputs";
import type { Transaction } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, teamInput } from "../access/scope";
import { hashPassword, newAccountInput, refuseTakenEmail } from "../accounts/new-account";
import type { Engine } from "../engine";
import { newToken, sha256 } from "../secrets";

const VALID_DAYS = 7;

export const inviteInput = teamInput.extend({ role: z.enum(ROLES) });
export const invitationInput = z.object({ token: secretInput });
export const registerInput = newAccountInput.extend(invitationInput.shape);

export type InvitationView = { team: string; role: Role };

/** A link that lets one person join the team, with a new account or the one they have. */
export async function invite(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof inviteInput>,
): Promise<{ url: string }> {
  const { team, role } = await findTeam(engine, caller, input.team, "administer");
  if (!isAtLeast(role, input.role)) {
    throw new LazyError(
      "forbidden",
      `You cannot give a role above your own. Ask an ${input.role} of ${team.slug}.`,
    );
  }
  const token = newToken("join");
  const expiresAt = new Date(engine.now().getTime() + VALID_DAYS * 86_400_000);
  await engine.db.invitation.create({
    data: { tokenHash: sha256(token), teamId: team.id, role: input.role, expiresAt },
  });
  return { url: `${engine.env.publicUrl}/join?token=${token}` };
}

export async function showInvitation(
  engine: Engine,
  input: z.infer<typeof invitationInput>,
): Promise<InvitationView> {
  const { team, role } = await findInvitation(engine.db, input.token, engine.now());
  return { team: team.slug, role };
}

export async function register(
  engine: Engine,
  input: z.infer<typeof registerInput>,
): Promise<InvitationView> {
  // Before the costly hash, which a stranger must not be able to order.
  await showInvitation(engine, input);
  const account = { email: input.email, name: input.name, passwordHash: await hashPassword(input.password) };
  return engine.db
    .$transaction(async (tx) =>
      redeem(tx, input.token, (await tx.user.create({ data: account })).id, engine.now()),
    )
    .catch(refuseTakenEmail);
}

export function join(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof invitationInput>,
): Promise<InvitationView> {
  return engine.db.$transaction((tx) => redeem(tx, input.token, caller.userId, engine.now()));
}

async function redeem(tx: Transaction, token: string, userId: string, now: Date): Promise<InvitationView> {
  const { team, role, tokenHash } = await findInvitation(tx, token, now);
  const teamId_userId = { teamId: team.id, userId };
  // A member who opens a link to check it neither uses it up nor loses their role.
  const member = await tx.membership.findUnique({ where: { teamId_userId } });
  if (member && isAtLeast(member.role, role)) return { team: team.slug, role: member.role };
  if ((await tx.invitation.deleteMany({ where: { tokenHash } })).count === 0) throw noInvitation();
  await tx.membership.upsert({
    where: { teamId_userId },
    create: { ...teamId_userId, role },
    update: { role },
  });
  return { team: team.slug, role };
}

async function findInvitation(db: Transaction, token: string, now: Date) {
  const where = { tokenHash: sha256(token), expiresAt: { gt: now } };
  const invitation = await db.invitation.findUnique({ where, include: { team: true } });
  if (!invitation) throw noInvitation();
  return invitation;
}

function noInvitation(): LazyError {
  return new LazyError("not_found", "This invitation has been used or has expired. Ask for a new one.");
}
