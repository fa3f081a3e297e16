import { bubblewrap } from "./bubblewrap";
import { container } from "./container";
import type { Driver } from "./driver";
import { findProgram } from "./find-program";
import { unconfined } from "./unconfined";

export { ENGINE_VARIABLES } from "./container";
export { DEFAULT_IMAGE } from "./container-remedy";

const DRIVER_NAMES = ["bubblewrap", "docker", "podman", "none"] as const;

/** The operator's choices. `image` and `runtime` are for containers. */
export type DriverChoice = { name: Driver["name"]; image?: string; runtime?: string; noOverlays?: boolean };

/** Never `none`, which the operator must choose explicitly. */
function defaultDriverName(platform: string): Driver["name"] {
  if (platform === "linux") return "bubblewrap";
  return !findProgram("docker") && findProgram("podman") ? "podman" : "docker";
}

/** Throws, with the variable's name and what to put there, for a value that is invalid or would have no effect. */
export function readDriverChoice(
  env: Record<string, string | undefined>,
  platform: string = process.platform,
): DriverChoice {
  const read = (variable: string) => env[variable]?.trim() || undefined;
  const asked = read("LAZY_SANDBOX") ?? defaultDriverName(platform);
  const name = DRIVER_NAMES.find((known) => known === asked);
  if (!name) throw new Error("LAZY_SANDBOX must be bubblewrap, docker, podman or none.");
  const forContainers = (variable: string, example: string) => {
    const value = read(variable);
    if (value && name !== "docker" && name !== "podman")
      throw new Error(
        `${variable} is for containers, but the sandbox is ${name}. Unset it, or set LAZY_SANDBOX to docker or podman.`,
      );
    if (value && !/^[\w/][\w/.:@+-]{0,399}$/.test(value))
      throw new Error(`${variable} must be one name of 400 characters at most, such as ${example}.`);
    return value;
  };
  const overlays = read("LAZY_SANDBOX_OVERLAYS") ?? "1";
  if (overlays !== "0" && overlays !== "1")
    throw new Error("LAZY_SANDBOX_OVERLAYS must be 1, or 0 to copy snapshots in place of overlaying them.");
  return {
    name,
    ...(overlays === "0" && { noOverlays: true }),
    image: forContainers("LAZY_SANDBOX_IMAGE", "docker.io/library/node:22"),
    runtime: forContainers("LAZY_SANDBOX_RUNTIME", "runsc"),
  };
}

export function chooseDriver(choice: DriverChoice = readDriverChoice({})): Driver {
  const { name, image, runtime, noOverlays } = choice;
  if (name === "bubblewrap") return noOverlays ? { ...bubblewrap, mayOverlay: false } : bubblewrap;
  return name === "none" ? unconfined : container({ engine: name, image, runtime });
}
