import type { Account } from "@lazy/core/forge/facts";
import type { MissingPermission, Permission } from "@lazy/core/forge/permissions";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Forge } from "../forge";
import { fallbackOn } from "../http/failures";
import { id } from "../http/shapes";
import { type Client, nullIfMissing } from "./client";
import { branchShape } from "./shapes";

const ROLES = { Guest: 10, Reporter: 20, Developer: 30, Maintainer: 40 };

const memberShape = z.object({
  access_level: z.number(),
  state: z.string(),
  membership_state: z.string().optional(),
});

/** GitLab allows few requests for users, and a user never becomes a bot. */
const bots = new LRUCache<string, boolean>({ max: 20_000 });

/** A note does not say whether its author is a bot, and a service account can have any name. */
export async function withBotKnown({ api, scope }: Client, author: Account): Promise<Account> {
  if (!author.id) return author;
  const key = `${scope} ${author.id}`;
  if (!bots.has(key)) {
    const user = await api.users.show(Number(author.id)).catch(nullIfMissing);
    bots.set(key, user ? z.object({ bot: z.boolean() }).parse(user).bot : author.isBot);
  }
  return { ...author, isBot: bots.get(key) === true };
}

export async function readBranch({ api, at }: Client, name: string) {
  return branchShape.nullable().parse(await api.branches.show(at, name).catch(nullIfMissing));
}

export function accessCalls(client: Client): Pick<Forge, "isProtected" | "mayWrite" | "missingPermissions"> {
  const { api, at } = client;

  async function levelOf(userId: string): Promise<number> {
    const found = await api.members.show(at, Number(userId), { includeInherited: true }).catch(nullIfMissing);
    const member = memberShape.nullable().parse(found);
    return member?.state === "active" && member.membership_state !== "awaiting" ? member.access_level : 0;
  }

  /** An OAuth token cannot ask for its scopes, and a fine-grained one has none. */
  async function lacksScope(): Promise<boolean> {
    const token = await api.tokens.show().catch(fallbackOn([400, 401, 403, 404], null));
    const shape = z.object({ scopes: z.array(z.string()), granular: z.boolean().optional() });
    const found = shape.nullable().parse(token);
    return found !== null && !found.granular && !found.scopes.includes("api");
  }

  return {
    // The branch's own record takes wildcard rules and a group's rules into account.
    isProtected: async (name) => (await readBranch(client, name))?.protected ?? false,

    mayWrite: async ({ id: userId }) => userId !== "" && (await levelOf(userId)) >= ROLES.Developer,

    async missingPermissions(): Promise<MissingPermission[]> {
      const project = await client.project();
      const user = z
        .object({ id, is_admin: z.boolean().optional() })
        .parse(await api.users.showCurrentUser());
      const inProject = Object.values(project.permissions ?? {}).map((access) => access?.access_level ?? 0);
      const level = user.is_admin ? ROLES.Maintainer : Math.max(await levelOf(user.id), ...inProject);
      const missing = new Map<Permission, string>();
      const lacks = (remedy: string, ...permissions: Permission[]) => {
        for (const permission of permissions) if (!missing.has(permission)) missing.set(permission, remedy);
      };
      const turnOn = (feature: string) => `Turn on ${feature} under Settings → General → Visibility.`;

      if (project.merge_requests_access_level === "disabled") lacks(turnOn("merge requests"), "pulls");
      if (project.issues_access_level === "disabled") lacks(turnOn("issues"), "issues");
      if (await lacksScope()) lacks("Use a token with the scope api.", "push", "pulls", "comments", "gate");
      const role = "Give the token's user the Developer role, or a higher one.";
      if (level < ROLES.Developer) lacks(role, "push", "pulls", "gate");
      if (level < ROLES.Reporter) lacks(role, "checks");

      const { default_branch: target } = project;
      const branch = target && level === ROLES.Developer ? await readBranch(client, target) : null;
      if (branch?.protected && !branch.can_push && !branch.developers_can_merge)
        lacks(`Give the token's user the Maintainer role, or allow it to merge into ${target}.`, "merge");
      return [...missing].map(([permission, remedy]) => ({ permission, remedy }));
    },
  };
}
