import { signingFailed } from "@lazy/core/accept/landing-reasons";
import type { Project, SigningKey } from "@lazy/db/client";
import type { NewCommit } from "@lazy/git/commits";
import { generateSshKey } from "@lazy/git/ssh-key";
import type { Engine } from "../kernel/engine";
import { settingsOf } from "../kernel/settings-of";

/** The project's key, which is made when it is first needed. */
export async function signingKeyOf({ db, secrets }: Engine, projectId: string): Promise<SigningKey> {
  const stored = await db.signingKey.findUnique({ where: { projectId } });
  if (stored) return stored;
  const key = await generateSshKey("lazy-signing");
  if (!key) throw signingFailed("This server has no ssh-keygen.");
  const sealedPrivateKey = secrets.seal(key.privateKey, projectId);
  // Of two keys made at once, the first one stored is the project's.
  await db.signingKey.createMany({
    data: { projectId, publicKey: key.publicKey, sealedPrivateKey },
    skipDuplicates: true,
  });
  return db.signingKey.findUniqueOrThrow({ where: { projectId } });
}

export type Committer = Pick<NewCommit, "committer" | "signingKey">;

/** Who commits for Lazy in a project and, under `git.sign`, with which private key. */
export async function lazyCommitter(engine: Engine, project: Project): Promise<Committer> {
  const { identity: committer, git } = settingsOf(engine, project);
  if (!git.sign) return { committer };
  const { sealedPrivateKey } = await signingKeyOf(engine, project.id);
  return { committer, signingKey: engine.secrets.open(sealedPrivateKey, project.id) };
}
