import type { User } from "@lazy/db/client";
import type { Engine } from "../engine";
import type { Env } from "../env";
import { sha256 } from "../secrets";
import { unsuspended } from "./suspended";

/** Browsers share cookies between ports, so each install on one host needs a name of its own. */
export function sessionCookieName(env: Env): string {
  const { protocol, port } = new URL(env.publicUrl);
  return `${protocol === "https:" ? "__Host-" : ""}lazy-session${port && `-${port}`}`;
}

export function findSession(engine: Engine, token: string): Promise<{ user: User } | null> {
  return engine.db.session.findUnique({
    where: { tokenHash: sha256(token), expiresAt: { gt: engine.now() }, user: unsuspended(engine.env) },
    select: { user: true },
  });
}
