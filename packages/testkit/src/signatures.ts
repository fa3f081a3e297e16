import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Api } from "./api-client";
import { git } from "./repositories";

/** Has git verify that the project's key signed every commit of `range`, and gives their number. */
export async function verifyCommits(
  { api, scratch }: { api: Api; scratch: string },
  project: string,
  repository: string,
  range: string,
): Promise<number> {
  const { email, public_key } = await api.settings.signingKey.query({ project });
  const signers = join(await mkdtemp(join(scratch, "signers-")), "allowed");
  await writeFile(signers, `${email} ${public_key}\n`);
  const commits = (await git(repository, "rev-list", range)).split("\n");
  await git(repository, "-c", `gpg.ssh.allowedSignersFile=${signers}`, "verify-commit", ...commits);
  return commits.length;
}
