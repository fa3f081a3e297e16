import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import { PACKAGE_CACHE } from "../worktree/folder";

const LOCAL = `${SANDBOX_HOME}/.local`;
const COREPACK = `${LOCAL}/share/corepack`;
const PNPM_STORE = `${PACKAGE_CACHE}/pnpm`;
const CARGO_HOME = `${PACKAGE_CACHE}/cargo`;

/** Where installers put programs when they cannot write to the system's folders. */
const TOOL_FOLDERS = [
  ...[".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".yarn/bin", ".gem/bin"],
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
  COREPACK_HOME: `${PACKAGE_CACHE}/corepack`,
  PIP_CACHE_DIR: `${PACKAGE_CACHE}/pip`,
  UV_CACHE_DIR: `${PACKAGE_CACHE}/uv`,
  UV_LINK_MODE: "copy",
  CARGO_HOME,
  CARGO_INSTALL_ROOT: LOCAL,
  GRADLE_USER_HOME: `${SANDBOX_HOME}/.gradle`,
  GEM_HOME: `${SANDBOX_HOME}/.gem`,
  GOMODCACHE: `${PACKAGE_CACHE}/go/mod`,
  GOCACHE: `${PACKAGE_CACHE}/go/build`,
};

/** Before version 11, pnpm takes its store only from its own file or from a variable that npm warns about. */
export const PNPM_SETTINGS = `rc=$HOME/.config/pnpm/rc
[ -e "$rc" ] || (mkdir -p "\${rc%/rc}" && echo "store-dir=${PNPM_STORE}" > "$rc")`;

/** `corepack enable` writes beside the first corepack on PATH. Takes the folders of the project's Node. */
export const LINK_COREPACK = `for bin; do
  [ ! -e "$bin/corepack" ] || [ "$bin/corepack" -ef ${COREPACK}/corepack ] ||
    { rm -rf ${COREPACK}; mkdir -p ${COREPACK}; ln -s "$bin/corepack" ${COREPACK}; }
done; true`;

/**
 * node-gyp would fetch Node's headers from nodejs.org, which agents do not reach. So those of the `node` on
 * PATH go into its cache. It takes any `installVersion` that is no older than its own.
 */
export const LINK_NODE_HEADERS = `node=$(command -v node) && include=\${node%/*}/../include &&
  version=$(sed -n 's/^#define NODE_[A-Z]*_VERSION \\([0-9]*\\)$/\\1/p' "$include/node/node_version.h" | head -n 3 | paste -sd .) &&
  [ "$version" ] && cache=$HOME/.cache/node-gyp/$version && [ ! -e "$cache/include" ] &&
  mkdir -p "$cache" && ln -sfn "$include" "$cache/include" && echo 999 > "$cache/installVersion"; true`;

/** For the agent and the project's own commands. Lazy's git keeps the sandbox's PATH, which no task can add to. */
export function toolVariables(toolsPath: string[], sandboxPath: string): Record<string, string> {
  const tools = toolsPath.length ? [COREPACK, ...toolsPath] : [];
  return {
    ...PACKAGE_MANAGERS,
    PATH: [...tools, ...TOOL_FOLDERS, `${CARGO_HOME}/bin`, sandboxPath].join(":"),
  };
}
