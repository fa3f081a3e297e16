import { explainMissing, type MissingPermission } from "@lazy/core/forge/permissions";
import { type ForgeWords, USUAL_WORDS } from "@lazy/core/forge/words";
import type { ForgeLink, Transaction } from "@lazy/db/client";
import { wordsOf } from "@lazy/forge/forges";

/** For a message that is made with no forge at hand. */
export async function wordsOfProject(db: Transaction, projectId: string): Promise<ForgeWords> {
  const link = await db.forgeLink.findUnique({ where: { projectId }, select: { forge: true } });
  return link ? wordsOf(link.forge) : USUAL_WORDS;
}

/** What will not work on this link, each with its remedy. */
export function explainPermissions({ forge, missingPermissions }: ForgeLink): string[] {
  return explainMissing(wordsOf(forge), missingPermissions as MissingPermission[]);
}
