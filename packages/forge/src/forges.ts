import type { ForgeWords } from "@lazy/core/forge/words";
import type { ForgeKind } from "./forge-kind";
import { gitea } from "./gitea/gitea";
import { github } from "./github/github";
import { gitlab } from "./gitlab/gitlab";

/** By the name that `--forge`, a webhook's address and the database give each. */
export const FORGES: ReadonlyMap<string, ForgeKind> = new Map(Object.entries({ github, gitlab, gitea }));

export function forgeKind(id: string): ForgeKind {
  const kind = FORGES.get(id);
  if (!kind) throw new Error(`This release knows no forge "${id}".`);
  return kind;
}

export const wordsOf = (id: string): ForgeWords => forgeKind(id).words;
