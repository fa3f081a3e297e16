import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import { PACKAGE_CACHE } from "../worktree/folder";

const LOCAL = `${SANDBOX_HOME}/.local`;
const PNPM_STORE = `${PACKAGE_CACHE}/pnpm`;
const CARGO_HOME = `${PACKAGE_CACHE}/cargo`;

/** Where installers put programs when they cannot write to the system's folders. */
const TOOL_FOLDERS = [
  ...[".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".yarn/bin"],
  ...[".local/share/pnpm", ".local/share/mise/shims"],
].map((folder) => `${SANDBOX_HOME}/${folder}`);

/** Downloads go to the project's cache; what is installed from them stays in the task's own home. */
const PACKAGE_MANAGERS = {
  npm_config_cache: `${PACKAGE_CACHE}/npm`,
  npm_config_prefix: LOCAL,
  pnpm_config_store_dir: PNPM_STORE,
  PNPM_HOME: `${LOCAL}/share/pnpm`,
  YARN_CACHE_FOLDER: `${PACKAGE_CACHE}/yarn`,
  YARN_GLOBAL_FOLDER: `${PACKAGE_CACHE}/yarn-global`,
  PIP_CACHE_DIR: `${PACKAGE_CACHE}/pip`,
  UV_CACHE_DIR: `${PACKAGE_CACHE}/uv`,
  UV_LINK_MODE: "copy",
  CARGO_HOME,
  CARGO_INSTALL_ROOT: LOCAL,
  GOMODCACHE: `${PACKAGE_CACHE}/go/mod`,
  GOCACHE: `${PACKAGE_CACHE}/go/build`,
};

/** Before version 11, pnpm takes its store only from its own file or from a variable that npm warns about. */
const READ_PATH = `rc=$HOME/.config/pnpm/rc
[ -e "$rc" ] || (mkdir -p "\${rc%/rc}" && echo "store-dir=$1" > "$rc")
printf %s "$PATH"`;

/** For the agent and the project's own commands. Lazy's git keeps the sandbox's PATH, which no task can add to. */
export async function toolVariables(box: Box): Promise<Record<string, string>> {
  const { output: path } = await box.exec(["sh", "-c", READ_PATH, "sh", PNPM_STORE]);
  return { ...PACKAGE_MANAGERS, PATH: [...TOOL_FOLDERS, `${CARGO_HOME}/bin`, path].join(":") };
}
