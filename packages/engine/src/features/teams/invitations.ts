import { isAtLeast, ROLES, type Role, refuseRoleChange } from "@lazy/core/access/roles";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { emailInput, secretInput } from "@lazy/core/text/inputs";
import type { Transaction } from "@lazy/db/client";
import { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput } from "../../kernel/access/scope";
import { SUSPENDED } from "../../kernel/access/suspended";
import type { Engine } from "../../kernel/engine";
import { sendMail } from "../../kernel/mail";
import { newToken, sha256 } from "../../kernel/secrets";
import { transact } from "../../kernel/transact";
import { assertPasswordsOn, hashPassword, newAccountInput, refuseTakenEmail } from "../accounts/new-account";
import { lockMembers } from "./members";

const VALID_DAYS = 7;

export const inviteInput = teamInput.extend({ role: z.enum(ROLES), email: emailInput.optional() });
export const revokeInvitationInput = teamInput.extend({ id: z.uuid() });
export const invitationInput = z.object({ token: secretInput });
export const registerInput = newAccountInput.extend(invitationInput.shape);

export type InvitationView = { team: string; role: Role };

/** A link that lets one person join the team, with a new account or the one they have. */
export async function invite(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof inviteInput>,
): Promise<{ url: string; mailed: boolean; mail_problem: string | null }> {
  const scope = await findTeam(engine, caller, input.team, "administer");
  const { team } = scope;
  const { role, email } = input;

  const token = newToken("join");
  await transact(engine, async (change) => {
    const { tx, now } = change;
    // Checked under the lock, or a link could outlive the removal of the admin who creates it.
    const inviter = (await lockMembers(change, team.id)).find(({ userId }) => userId === caller.userId);
    const by = inviter?.role ?? "viewer";
    const refusal = refuseRoleChange({ by, isOwn: false, from: null, to: role, owners: 0 });
    if (refusal) throw new LazyError("forbidden", refusal);
    await tx.invitation.deleteMany({ where: { teamId: team.id, expiresAt: { lte: now } } });
    if ((await tx.invitation.count({ where: { teamId: team.id } })) >= LIMITS.openInvitations)
      throw new LazyError(
        "over_limit",
        `A team can have ${LIMITS.openInvitations} open invitations. Revoke some first.`,
      );
    const expiresAt = new Date(now.getTime() + VALID_DAYS * 86_400_000);
    await tx.invitation.create({
      data: { tokenHash: sha256(token), teamId: team.id, role, email, inviterId: caller.userId, expiresAt },
    });
    await audit(change, scope, caller, "member.invited", `${email ?? "by link"}, as ${role}`);
  });

  const url = `${engine.env.publicUrl}/join?token=${token}`;
  if (!email || !engine.env.mail) return { url, mailed: false, mail_problem: null };
  try {
    await engine.rateLimits.count("invitation", caller.userId);
    const text = `${caller.name} (${caller.email}) invites you to the team ${team.slug}, with the role ${role}.\n\n${url}\n\nThe link works once, for ${VALID_DAYS} days.`;
    await sendMail(engine, email, { subject: `Join ${team.slug} on Lazy`, text });
    return { url, mailed: true, mail_problem: null };
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return { url, mailed: false, mail_problem: error.message };
  }
}

export async function listInvitations(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<{ id: string; email: string | null; role: Role; expires_at: string }[]> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const open = await engine.db.invitation.findMany({
    where: { teamId: team.id, expiresAt: { gt: engine.now() } },
    orderBy: { expiresAt: "asc" },
  });
  return open.map(({ id, email, role, expiresAt }) => ({
    id,
    email,
    role,
    expires_at: expiresAt.toISOString(),
  }));
}

export async function revokeInvitation(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof revokeInvitationInput>,
): Promise<void> {
  const scope = await findTeam(engine, caller, input.team, "administer");
  await transact(engine, async (change) => {
    const where = { id: input.id, teamId: scope.team.id };
    const found = await change.tx.invitation.findFirst({ where });
    if (!found || !(await change.tx.invitation.deleteMany({ where })).count)
      throw new LazyError("not_found", "Invitation not found. It may have been used or revoked already.");
    await audit(change, scope, caller, "member.uninvited", `${found.email ?? "a link"}, as ${found.role}`);
  });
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
  assertPasswordsOn(engine.env);
  // Check the invitation first, so that a stranger cannot trigger the costly hash.
  await showInvitation(engine, input);
  const account = { email: input.email, name: input.name, passwordHash: await hashPassword(input.password) };
  return transact(engine, async ({ tx, now }) =>
    redeem(tx, input.token, (await tx.user.create({ data: account })).id, now),
  ).catch(refuseTakenEmail);
}

export function join(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof invitationInput>,
): Promise<InvitationView> {
  return transact(engine, ({ tx, now }) => redeem(tx, input.token, caller.userId, now));
}

export async function redeem(
  tx: Transaction,
  token: string,
  userId: string,
  now: Date,
): Promise<InvitationView> {
  const { team, role, tokenHash } = await findInvitation(tx, token, now);
  const teamId_userId = { teamId: team.id, userId };
  // A member who opens a link to check it neither uses it up nor loses their role.
  const member = await tx.membership.findUnique({ where: { teamId_userId } });
  if (member && isAtLeast(member.role, role)) return { team: team.slug, role: member.role };
  if ((await tx.invitation.deleteMany({ where: { tokenHash } })).count === 0) throw noInvitation();
  await tx.membership.upsert({
    where: { teamId_userId },
    create: { ...teamId_userId, role },
    update: { role, handRole: member?.mappedRole ? role : null },
  });
  const user = await tx.user.findUniqueOrThrow({ where: { id: userId } });
  await audit({ tx, now }, { team }, user, "member.joined", `as ${role}`);
  return { team: team.slug, role };
}

async function findInvitation(db: Transaction, token: string, now: Date) {
  const where = { tokenHash: sha256(token), expiresAt: { gt: now } };
  const invitation = await db.invitation.findUnique({ where, include: { team: true } });
  if (!invitation) throw noInvitation();
  // It would let its maker back in, under another account.
  const id = invitation.inviterId;
  if (id && (await db.user.count({ where: { id, ...SUSPENDED } })))
    throw new LazyError(
      "forbidden",
      "This invitation is suspended until its maker signs in again. Ask them to, or ask for a new one.",
    );
  return invitation;
}

function noInvitation(): LazyError {
  return new LazyError("not_found", "This invitation has been used or has expired. Ask for a new one.");
}
