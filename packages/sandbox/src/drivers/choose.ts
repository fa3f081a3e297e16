import { bubblewrap } from "./bubblewrap";
import { container } from "./container";
import type { Driver } from "./driver";
import { findProgram } from "./find-program";
import { unconfined } from "./unconfined";

export { DEFAULT_IMAGE } from "./container-remedy";

export const DRIVER_NAMES = ["bubblewrap", "docker", "podman", "none"] as const;

/** The operator's choices. `image` and `runtime` are for containers. */
export type DriverChoice = { name?: Driver["name"]; image?: string; runtime?: string };

/** Never `none`: that is only ever asked for by name. */
export function defaultDriverName(platform: string = process.platform): Driver["name"] {
  if (platform === "linux") return "bubblewrap";
  return !findProgram("docker") && findProgram("podman") ? "podman" : "docker";
}

export function chooseDriver({ name = defaultDriverName(), image, runtime }: DriverChoice = {}): Driver {
  if (name === "bubblewrap") return bubblewrap;
  return name === "none" ? unconfined : container({ engine: name, image, runtime });
}
