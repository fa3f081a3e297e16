import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { type Files, git, writeFiles } from "./repositories";

export const BEA = "Bea Author <bea@example.test>";

/** A person's clone, on a new branch. `config` is for a remote that needs a credential. */
export async function personsClone(scratch: string, remote: string, branch: string, config: string[] = []) {
  const folder = await mkdtemp(join(scratch, "clone-"));
  await git(folder, "clone", "-q", ...config.flatMap((entry) => ["-c", entry]), remote, ".");
  await git(folder, "checkout", "-q", "-b", branch);
  const self = {
    git: (...args: string[]) => git(folder, ...args),
    async commit(files: Files, message: string, ...flags: string[]): Promise<string> {
      await writeFiles(folder, files);
      await git(folder, "add", "-A");
      await git(folder, "commit", "-q", `--author=${BEA}`, "-m", message, ...flags);
      return git(folder, "rev-parse", "HEAD");
    },
    push: (...flags: string[]) => git(folder, "push", "-q", ...flags, "origin", branch),
    pull: () => git(folder, "pull", "-q", "--ff-only", "origin", branch),
    /** The branch's tip on the remote, fetched. */
    async remoteTip(name = branch): Promise<string> {
      await git(folder, "fetch", "-q", "origin", name);
      return git(folder, "rev-parse", "FETCH_HEAD");
    },
  };
  return self;
}
