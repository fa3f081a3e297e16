import { realpathSync } from "node:fs";
import { HOST_USER } from "../folders";
import { seccompFilter } from "../seccomp/filter";
import { BROWSER_ENVIRONMENT, headlessShellArguments } from "./browsers";
import { mountArguments } from "./bubblewrap-mounts";
import { bubblewrapRemedy, MISSING, NOT_LINUX, readHost } from "./bubblewrap-remedy";
import { type Driver, FIRST_INPUT, SANDBOX_HOME, SUPERVISOR } from "./driver";
import { dropRoot, NO_STAGING } from "./drop-root";
import { findProgram } from "./find-program";
import { identityFiles } from "./identity";
import { NODE_PREFIX, nodeMounts } from "./node-mounts";
import { systemArguments } from "./system-folders";

const ENVIRONMENT = {
  PATH: `/lazy/bin:${NODE_PREFIX}/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin`,
  HOME: SANDBOX_HOME,
  USER: "agent",
  LANG: "C.UTF-8",
  ...BROWSER_ENVIRONMENT,
};

function findBubblewrap(): string {
  const found = findProgram("bwrap");
  if (!found) throw new Error(MISSING);
  return realpathSync(found);
}

export const bubblewrap: Driver = {
  name: "bubblewrap",
  runsHostPrograms: true,
  mayOverlay: true,
  async launch(spec, supervisorSource) {
    if (process.platform !== "linux") throw new Error(NOT_LINUX);
    const staging = HOST_USER === null ? NO_STAGING : dropRoot(HOST_USER);
    const identity = identityFiles({ uid: 1000, gid: 1000 }, spec.hosts);
    const files = Object.entries({ ...identity, ...spec.files, [SUPERVISOR]: supervisorSource });
    const node = nodeMounts();
    const npm = node.find(({ target }) => target.endsWith("/npm"));
    const mounts = await Promise.all(
      [...node, ...spec.mounts].map((mount) => mountArguments(mount, staging)),
    );
    const inputs: (string | Buffer)[] = [];
    const input = (content: string | Buffer) => String(FIRST_INPUT + inputs.push(content) - 1);
    const argv = [
      staging.program(findBubblewrap()),
      ...["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
      ...["--seccomp", input(seccompFilter())],
      ...["--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--clearenv"],
      ...Object.entries(ENVIRONMENT).flatMap(([name, value]) => ["--setenv", name, value]),
      ...systemArguments(spec.hidden ?? []),
      ...headlessShellArguments(input),
      ...["--proc", "/proc", "--dev", "/dev"],
      ...mounts.flat(),
      ...(npm ? ["npm", "npx"] : []).flatMap((name) => [
        "--symlink",
        `${npm?.target}/bin/${name}-cli.js`,
        `${NODE_PREFIX}/bin/${name}`,
      ]),
      ...files.flatMap(([path, content]) => ["--file", input(content), path]),
      ...["--remount-ro", "/", "--chdir", "/", "--", `${NODE_PREFIX}/bin/node`, SUPERVISOR],
    ];
    return {
      argv: ["nice", "-n", "5", ...staging.wrap(argv)],
      inputs,
      watchedBytes: spec.memoryBytes,
    };
  },
  remedy: (failure) => bubblewrapRemedy(failure, readHost()),
};
