import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { chmod, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { HOST_USER } from "../folders";
import { withMark } from "../marks";
import { rewritePaths } from "../rewrite-paths";
import { type Driver, type Mount, type NamedSpec, NO_GIT, OLD_GIT, SANDBOX_HOME, SUPERVISOR } from "./driver";
import { dropRootInPlace } from "./drop-root";
import { nodeMounts } from "./node-mounts";
import { makeStage, makeStagedFolder, stageOf } from "./stage";
import { isReachable, isWithin } from "./system-folders";

export const UNCONFINED_WARNING =
  "Agents run with NO SANDBOX (LAZY_SANDBOX=none). They can read, change and send anything that this user can, Lazy's keys and database among it, and reach any host. Use this only where you trust every task, repository and person.";

const INHERITED = /^(USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

/** Neither `chmod -R` nor `rm` follows the stage's links. */
const CLEAN_UP = '"$1" "$2" end "$3"; chmod -R u+rwX "$4"; rm -rf "$4"';

/** The sandbox's process mark: an even number, far from any real CPU limit. The next number marks persistent commands. */
const markOf = ({ id }: NamedSpec) => 1e9 + 2 * Number.parseInt(id.slice(0, 7), 16);

/** A host folder that is shown at its own path is there already. */
const isInPlace = ({ source, target }: Mount) =>
  existsSync(target) && realpathSync(target) === realpathSync(source);

/** Lazy's own files are large, or change during the run, so they are used where they lie. */
const isCopied = (mount: Mount) => !mount.writable && !isWithin("/lazy", mount.target) && !isInPlace(mount);

/** A path that means the same to a shell, and in JSON or TOML, with or without quotes. */
const isShellSafe = (path: string) => /^[\w/.+-]+$/.test(path);
const UNSAFE_TMPDIR = "the path of the temporary folder has a space or another special character.";

/** A mount whose own path is not plain is reached through a link in the stage. */
function hostPathOf(spec: NamedSpec, mount: Mount): string {
  const source = realpathSync(mount.source);
  return !isCopied(mount) && isShellSafe(source) ? source : join(stageOf(spec), mount.target);
}

/** /tmp is left out: it is a real place on the host too, and TMPDIR names the task's own. */
function hostPaths(spec: NamedSpec): Map<string, string> {
  const mounts = spec.mounts.filter((mount) => mount.target !== "/tmp" && !isInPlace(mount));
  return new Map([
    ["/lazy", join(stageOf(spec), "lazy")],
    ...mounts.map((mount) => [mount.target, hostPathOf(spec, mount)] as const),
  ]);
}

/** No sandbox: the supervisor is a plain child, and what would be mounted is used in place, or copied. */
export const unconfined: Driver = {
  name: "none",
  runsHostPrograms: true,
  hostPaths,
  async launch(spec, supervisorSource) {
    const stage = stageOf(spec);
    if (!isShellSafe(stage)) throw new Error(UNSAFE_TMPDIR);
    // Files must name real paths, not links: git compares `safe.directory` with real paths.
    const real = new Map(spec.mounts.map(({ source, target }) => [target, realpathSync(source)]));
    const files = Object.entries(spec.files ?? {}).map(([path, text]) => [path, rewritePaths(text, real)]);
    await makeStage(stage, { ...Object.fromEntries(files), [SUPERVISOR]: supervisorSource });
    if (HOST_USER !== null) await chmod(stage, 0o711);
    for (const mount of spec.mounts) {
      const [source, place] = [realpathSync(mount.source), join(stage, mount.target)];
      await makeStagedFolder(stage, dirname(mount.target));
      await (isCopied(mount)
        ? promisify(execFile)("cp", ["-a", "--", source, place])
        : symlink(source, place));
    }
    const folderAt = (path: string) => {
      const mount = spec.mounts.find(({ target }) => target === path);
      return mount ? hostPathOf(spec, mount) : path;
    };

    const node = realpathSync(process.execPath);
    const mark = markOf(spec);
    const argv = withMark(mark, [node, join(stage, SUPERVISOR), "unconfined", String(mark)]);
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
    // An inaccessible folder on the PATH would turn every "not found" into "not allowed".
    const path = (process.env.PATH ?? "")
      .split(":")
      .filter((folder) => folder.startsWith("/") && existsSync(folder) && isReachable(join(folder, "any")));
    const env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      PATH: [`${stage}/lazy/bin`, ...path, dirname(node), "/usr/bin", "/bin"].join(":"),
      HOME: folderAt(SANDBOX_HOME),
      TMPDIR: folderAt("/tmp"),
      ...(spec.files?.["/etc/gitconfig"] && { GIT_CONFIG_SYSTEM: join(stage, "etc/gitconfig") }),
    };
    if (HOST_USER === null) return { argv, env, stopSignal: "SIGTERM" };
    const needed = [...nodeMounts(), ...spec.mounts.filter((mount) => !isCopied(mount))];
    const paths = [stage, ...needed.map(({ source }) => realpathSync(source))];
    return { argv: dropRootInPlace(HOST_USER, paths, argv), env, stopSignal: "SIGTERM" };
  },
  cleanUp(spec) {
    const stage = stageOf(spec);
    const end = [process.execPath, join(stage, SUPERVISOR), String(markOf(spec))];
    return { argv: ["/bin/sh", "-c", CLEAN_UP, "sh", ...end, stage] };
  },
  remedy(failure) {
    if (failure.includes(NO_GIT)) return "Install git, and put it on Lazy's PATH.";
    if (failure.includes(OLD_GIT)) return "Put a newer one first on Lazy's PATH.";
    if (failure.includes(UNSAFE_TMPDIR)) return "Set TMPDIR to a folder such as /tmp.";
    if (HOST_USER !== null) return "Run Lazy as a user other than root.";
    return "Check that the temporary folder is writable, and that `ulimit -H -t` is unlimited.";
  },
};
