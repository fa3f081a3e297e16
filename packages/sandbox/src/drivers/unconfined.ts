import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { chmod, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { HOST_USER } from "../folders";
import { withMark } from "../marks";
import { type Driver, type Mount, type NamedSpec, NO_GIT, SANDBOX_HOME, SUPERVISOR } from "./driver";
import { dropRootInPlace } from "./drop-root";
import { nodeMounts } from "./node-mounts";
import { makeStage, makeStagedFolder, stageOf } from "./stage";
import { isWithin } from "./system-folders";

export const UNCONFINED_WARNING =
  "Agents run with NO SANDBOX (LAZY_SANDBOX=none). They can read, change and send anything that this user can, Lazy's keys and database among it, and reach any host. Use this only where you trust every task, repository and person.";

const INHERITED = /^(USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

const CLEAN_UP = '"$1" "$2" end "$3"; chmod -R u+rwX "$4"; rm -rf "$4"';

/** An even number, far from any real limit. The next one marks lasting commands. */
const markOf = ({ id }: NamedSpec) => 1e9 + 2 * Number.parseInt(id.slice(0, 7), 16);

/** Lazy's own files are large, or change during the run, so they are used where they lie. */
const isCopied = ({ writable, target }: Mount) => !writable && !isWithin("/lazy", target);

const innermostFirst = (mounts: Mount[]) => mounts.toSorted((a, b) => b.target.length - a.target.length);

function locate(spec: NamedSpec, path: string): string {
  const mount = innermostFirst(spec.mounts).find(({ target }) => isWithin(target, path));
  if (mount && !isCopied(mount)) return join(realpathSync(mount.source), relative(mount.target, path));
  const isStaged =
    mount || Object.keys(spec.files ?? {}).some((file) => isWithin(path, file) && path !== "/");
  return isStaged ? join(stageOf(spec), path) : path;
}

/** No sandbox: the supervisor is a plain child, and what would be mounted is used in place, or copied. */
export const unconfined: Driver = {
  name: "none",
  runsHostPrograms: true,
  locate,
  async launch(spec, supervisorSource) {
    const stage = stageOf(spec);
    await makeStage(stage, { ...spec.files, [SUPERVISOR]: supervisorSource });
    if (HOST_USER !== null) await chmod(stage, 0o711);
    for (const mount of spec.mounts) {
      const isProgram = dirname(mount.target) === "/lazy/bin";
      if (!isProgram && !isCopied(mount)) continue;
      const [source, place] = [realpathSync(mount.source), join(stage, mount.target)];
      await makeStagedFolder(stage, dirname(mount.target));
      await (isProgram ? symlink(source, place) : promisify(execFile)("cp", ["-a", "--", source, place]));
    }

    const node = realpathSync(process.execPath);
    const mark = markOf(spec);
    const argv = withMark(mark, [node, join(stage, SUPERVISOR), "unconfined", String(mark)]);
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
    const env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      PATH: `${stage}/lazy/bin:${process.env.PATH}:${dirname(node)}:/usr/bin:/bin`,
      HOME: locate(spec, SANDBOX_HOME),
      TMPDIR: locate(spec, "/tmp"),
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
    if (HOST_USER !== null) return "Run Lazy as a user other than root.";
    return "Check that the temporary folder is writable, and that `ulimit -H -t` is unlimited.";
  },
};
