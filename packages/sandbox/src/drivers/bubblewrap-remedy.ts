import { existsSync, readFileSync } from "node:fs";
import { NO_FILTER } from "../seccomp/filter";
import { NO_GIT, NO_WRITE, OLD_GIT } from "./driver";
import { LEAST_GIT, NEWER_GIT } from "./versions";

export const MISSING = "bubblewrap is not installed (there is no `bwrap` on PATH).";
export const NOT_LINUX = "bubblewrap runs only on Linux.";

export type Host = { inContainer: boolean; appArmorRestricts: boolean };

export function readHost(): Host {
  const restriction = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  return {
    inContainer: existsSync("/.dockerenv") || existsSync("/run/.containerenv"),
    appArmorRestricts: existsSync(restriction) && readFileSync(restriction, "utf8").trim() === "1",
  };
}

const APPARMOR = `AppArmor keeps bubblewrap from making user namespaces, as it does on Ubuntu 24.04 and later. Allow it with:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`;

const CONTAINER = `A container's default settings block bubblewrap. Run it as a user other than root, with:
  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
Under Podman, the last is --security-opt unmask=ALL, which infra/deploy/compose.podman.yaml adds.`;

export function bubblewrapRemedy(failure: string, host: Host): string {
  if (failure.includes(NOT_LINUX))
    return "Set LAZY_SANDBOX to docker or podman, or run Lazy in a Linux virtual machine or under WSL 2.";
  if (failure.includes(NO_FILTER) || /SECCOMP|system call filtering/.test(failure))
    return "Use a 64-bit Node on x86-64 or arm64, with a kernel that has seccomp filters and no emulator between them. Or set LAZY_SANDBOX to docker or podman.";
  if (failure.includes(NO_GIT) || failure.includes(OLD_GIT))
    return `It sees only programs under /usr. Install git ${LEAST_GIT} or later there, with your system's package manager. ${NEWER_GIT}`;
  if (failure.includes(NO_WRITE)) return "Check that the temporary folder's disk has room, and is writable.";
  if (failure.includes(MISSING))
    return "Install it with `sudo apt-get install bubblewrap`, or your system's equivalent. Lazy needs no restart.";
  if (/Unknown option/.test(failure)) return "Install bubblewrap 0.5 or later.";
  if (/(setpriv|unshare|mount)\W*(not found|No such file)/.test(failure))
    return "Install util-linux, or run Lazy as a user other than root.";
  if (/execvp|Can't find source/.test(failure))
    return "Check that Node and the agent's program can be read and run by every user.";
  if (host.inContainer)
    return host.appArmorRestricts ? `${CONTAINER}\nOn the container's host, too: ${APPARMOR}` : CONTAINER;
  if (host.appArmorRestricts) return APPARMOR;
  return "Check that users may make user namespaces: `sysctl user.max_user_namespaces` must be above 0, and `kernel.unprivileged_userns_clone`, where it exists, must be 1.";
}
