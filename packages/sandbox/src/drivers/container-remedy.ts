import { NO_GIT, NO_WRITE, OLD_GIT } from "./driver";

export type Engine = "docker" | "podman";

export const DEFAULT_IMAGE = "localhost/lazy-sandbox";
export const IMAGE_REQUIREMENTS =
  "An image needs `sh`, coreutils, find, grep, tar, gzip and git 2.39 or later";

export const notInstalled = (engine: Engine): string => `there is no \`${engine}\` on PATH.`;

export function containerRemedy(failure: string, engine: Engine): string {
  const remedies: [RegExp | string, string][] = [
    [notInstalled(engine), "Install Docker or Podman, and name it in LAZY_SANDBOX."],
    [NO_GIT, `${IMAGE_REQUIREMENTS}.`],
    [OLD_GIT, `${IMAGE_REQUIREMENTS}.`],
    [
      NO_WRITE,
      "The engine must run on this machine and keep user ids as they are. Rootless Docker and userns-remap do not: use Podman.",
    ],
    [/permission denied.*(docker|\.sock)/is, "Add Lazy's user to the `docker` group, or use Podman."],
    [
      /(cannot|unable to|failed to) connect to (the )?(docker|podman)/i,
      engine === "docker" ? "Start Docker." : "Start Podman with `podman machine start`.",
    ],
    [
      /subuid|newuidmap/,
      "Rootless Podman needs the `uidmap` package, and a range for Lazy's user in /etc/subuid and /etc/subgid.",
    ],
    [
      /(unknown|invalid) runtime|runtime .*not found/i,
      "Install that runtime and make it known to the engine, or unset LAZY_SANDBOX_RUNTIME.",
    ],
    [/range of CPUs/i, "Lower LAZY_SANDBOX_CPUS to what the engine has."],
    [
      /mounts denied|source path does not exist|statfs /i,
      "Share LAZY_DATA_DIR and TMPDIR with the engine's virtual machine, at the same paths.",
    ],
    [/node: (command )?not found|\/bin\/sh.*no such file/i, `${IMAGE_REQUIREMENTS}, and Node 20 or later.`],
    [
      DEFAULT_IMAGE,
      `\`npm start\` builds it. So does \`${engine} build -t ${DEFAULT_IMAGE} infra/sandbox\` in Lazy's folder.`,
    ],
    [
      /pull|manifest|image not known|no such image/i,
      "Check the image's name, and that the engine may pull it from its registry.",
    ],
  ];
  const found = remedies.find(([sign]) =>
    typeof sign === "string" ? failure.includes(sign) : sign.test(failure),
  );
  return found?.[1] ?? `Check that \`${engine} run\` works for Lazy's user.`;
}
