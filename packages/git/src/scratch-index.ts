import { join } from "node:path";
import { git } from "./run-git";
import { inScratchFolder } from "./transport";

type InIndex = (args: string[], input?: string) => Promise<string>;

/** For commands that work only on an index, which a bare repository lacks. This one holds `tree`. */
export function withIndexOf<T>(
  repo: string,
  tree: string,
  use: (inIndex: InIndex) => Promise<T>,
): Promise<T> {
  return inScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    const inIndex: InIndex = (args, input = "") => git(repo, args, { env, input });
    await inIndex(["read-tree", tree]);
    return use(inIndex);
  });
}
