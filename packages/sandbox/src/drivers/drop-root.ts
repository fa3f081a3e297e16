import { dirname, join, relative } from "node:path";
import { isReachable } from "./system-folders";

/** Any folder would do that exists everywhere and holds nothing that a sandbox mounts. */
const STAGE = "/sys";

const SCRIPT = `set -e
mount -n -t tmpfs -o mode=755 stage ${STAGE}
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir "$2"; else : > "$2"; fi
  mount -n --bind "$1" "$2"
  shift 2
done
shift
exec "$@"`;

export type Staging = {
  /** Where the unprivileged user will find this path. */
  path(source: string): string;
  /** The same for a program, which may load libraries from beside its folder. */
  program(source: string): string;
  /** Wraps a command line, once all of its paths have been asked for. */
  wrap(argv: string[]): string[];
};

export const NO_STAGING: Staging = { path: (path) => path, program: (path) => path, wrap: (argv) => argv };

/**
 * Launches as `user` from root. Paths that this user cannot walk to, such as those under /root, are first
 * mounted where it can, in a mount namespace that only the launch sees. No permission on the host changes,
 * and each program replaces the one before, so the sandbox stays the caller's own child.
 */
export function dropRoot(user: number): Staging {
  const pairs: string[] = [];
  const path = (source: string) => {
    if (isReachable(source)) return source;
    const staged = `${STAGE}/${pairs.length / 2}`;
    pairs.push(source, staged);
    return staged;
  };
  return {
    path,
    program: (source) => {
      const prefix = dirname(dirname(source));
      return join(path(prefix), relative(prefix, source));
    },
    wrap: (argv) => {
      const dropped = ["setpriv", `--reuid=${user}`, `--regid=${user}`, "--clear-groups", "--", ...argv];
      if (pairs.length === 0) return dropped;
      return [
        "unshare",
        "--mount",
        "--propagation=private",
        "sh",
        "-c",
        SCRIPT,
        "sh",
        ...pairs,
        "--",
        ...dropped,
      ];
    },
  };
}
