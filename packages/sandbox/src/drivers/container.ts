import { realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { HOST_USER } from "../folders";
import { readImageName } from "../image-name";
import { BROWSER_ENVIRONMENT } from "./browsers";
import { containerRemedy, DEFAULT_IMAGE, type Engine, notInstalled } from "./container-remedy";
import { type Driver, type Mount, type NamedSpec, SANDBOX_HOME, SUPERVISOR } from "./driver";
import { findProgram } from "./find-program";
import { identityFiles } from "./identity";
import { NODE_PREFIX, nodeMounts, npmScripts } from "./node-mounts";
import { makeStage, stageOf } from "./stage";

/** The operator's choices. */
export type ContainerOptions = { engine: Engine; image?: string; runtime?: string };

/** The container's limit on processes and threads. */
const MAX_TASKS = 4096;
/** The first launch of an image pulls it. */
const START_MS = 10 * 60_000;

/** What the engine's own program needs. None of it enters the container. */
export const ENGINE_VARIABLES =
  /^(PATH|HOME|USER|TMPDIR|(XDG|DOCKER|CONTAINERS?)_\w+|DBUS_SESSION_BUS_ADDRESS|REGISTRY_AUTH_FILE|(https?|no)_proxy)$/i;

/** Either engine would hand the host's proxies, and their passwords, to the container. */
const NO_PROXIES = ["http", "https", "ftp", "all", "no"].flatMap((name) => [
  `${name}_proxy=`,
  `${name.toUpperCase()}_PROXY=`,
]);

/** The shell stays as the first process, to reap orphans. The host's Node does not run in every image. */
const START = `export PATH="/lazy/bin:$PATH:${NODE_PREFIX}/bin"
node=${NODE_PREFIX}/bin/node
$node --version >/dev/null 2>&1 || node=node
$node ${SUPERVISOR}
exit $?`;

const CLEAN_UP = '"$1" kill "$2"; "$1" rm --force --volumes "$2"; rm -rf "$3"';

const nameOf = ({ id }: NamedSpec) => `lazy-${id}`;

function engineEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => ENGINE_VARIABLES.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

function mountArgument({ source, target, writable }: Mount): string {
  const fields = ["type=bind", `source=${realpathSync(source)}`, `target=${target}`];
  const quoted = fields.map((field) => (/[,"\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field));
  return `--mount=${quoted.join(",")}${writable ? "" : ",readonly"}`;
}

function imageOf(spec: NamedSpec, ownImage: string): string {
  if (spec.image === undefined || spec.image === ownImage) return ownImage;
  const name = readImageName(spec.image);
  if (!name)
    throw new Error(`${JSON.stringify(spec.image.slice(0, 100))} does not name an image in a registry.`);
  return name.fullName;
}

export function container(options: ContainerOptions): Driver {
  const { engine, runtime, image: ownImage = DEFAULT_IMAGE } = options;
  const runsHostPrograms = process.platform === "linux";
  return {
    name: engine,
    ownImage,
    runsHostPrograms,
    async launch(spec, supervisorSource) {
      const program = findProgram(engine);
      if (!program) throw new Error(notInstalled(engine));
      const image = imageOf(spec, ownImage);
      const uid = HOST_USER ?? process.getuid?.() ?? 1000;
      const gid = HOST_USER ?? process.getgid?.() ?? 1000;
      const node = runsHostPrograms ? nodeMounts() : [];
      const files = {
        ...identityFiles({ uid, gid }, spec.hosts),
        ...npmScripts(node),
        ...spec.files,
        [SUPERVISOR]: supervisorSource,
      };
      const stage = stageOf(spec);
      await makeStage(stage, files);
      const staged = Object.keys(files).map((target) => ({ source: join(stage, target), target }));
      const bytes = spec.memoryBytes && Math.floor(spec.memoryBytes);
      const argv = [
        ...[program, "run", "--rm", "--interactive", `--name=${nameOf(spec)}`, "--label=lazy.sandbox=1"],
        // The engine would log all that passes between the runner and the supervisor.
        ...["--log-driver=none", "--no-healthcheck", "--hostname=sandbox", "--workdir=/"],
        ...["--network=none", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only"],
        // With SELinux's labels on, mounts would be unreadable unless the host's files were relabelled.
        ...["--security-opt=label=disable", `--user=${uid}:${gid}`, `--pids-limit=${MAX_TASKS}`],
        ...(bytes ? [`--memory=${bytes}`, `--memory-swap=${bytes}`] : []),
        // Docker refuses more CPUs than there are. Its 64 MB of shared memory are too few for a browser.
        ...(spec.cpus ? [`--cpus=${Math.min(spec.cpus, availableParallelism())}`] : []),
        "--shm-size=1g",
        ...(runtime ? [`--runtime=${runtime}`] : []),
        ...(engine === "podman" ? ["--no-hosts", "--http-proxy=false", "--image-volume=ignore"] : []),
        ...(engine === "podman" && HOST_USER === null ? ["--userns=keep-id"] : []),
        ...(image === DEFAULT_IMAGE ? ["--pull=never"] : []),
        ...[`HOME=${SANDBOX_HOME}`, "USER=agent", "LANG=C.UTF-8", ...NO_PROXIES].map(
          (pair) => `--env=${pair}`,
        ),
        ...Object.entries(BROWSER_ENVIRONMENT).map(([name, value]) => `--env=${name}=${value}`),
        ...[...node, ...spec.mounts, ...staged].map(mountArgument),
        ...["--entrypoint=/bin/sh", "--", image, "-c", START],
      ];
      return { argv, env: engineEnvironment(), startMs: START_MS };
    },
    cleanUp: (spec) => ({
      argv: ["/bin/sh", "-c", CLEAN_UP, "sh", findProgram(engine) ?? "true", nameOf(spec), stageOf(spec)],
      env: engineEnvironment(),
    }),
    remedy: (failure) => containerRemedy(failure, engine),
  };
}
