import { MIRROR } from "./git";
import type { Worktree } from "./worktree";

/** What `git clone --shared` sets up. An earlier try may have been cut off. */
const INIT = `set -e
find . -mindepth 1 -delete
GIT_CONFIG_GLOBAL=/dev/null git init -q --template= --initial-branch=none`;

/** `$1` is a git folder, and `$2` the mirror whose objects it borrows. */
export const LINK_MIRROR = `set -e
mirror=$(cd "$2" && pwd -P)
mkdir -p "$1/objects/info" "$1/info" "$1/hooks"
printf '%s/objects\\n' "$mirror" > "$1/objects/info/alternates"
git config -f "$1/config" --replace-all remote.origin.url "$mirror"`;

export async function initRepository({ box }: Worktree): Promise<void> {
  await box.exec(["sh", "-c", `${INIT}\n${LINK_MIRROR}`, "sh", ".git", MIRROR]);
}

/** With no sandbox the mirror is at another path, and the operator may have switched since the last turn. */
export async function linkMirror({ box }: Worktree): Promise<void> {
  await box.exec(["sh", "-c", LINK_MIRROR, "sh", ".git", MIRROR]);
}

/** Only for when nothing else runs in the sandbox. */
export async function removeStaleLocks({ box }: Worktree): Promise<void> {
  await box.exec(["find", ".git", "-name", "*.lock", "-type", "f", "-delete"]);
}
