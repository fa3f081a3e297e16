import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { Programs } from "./harness";

/**
 * A native program lies in a package for the platform, and is there even if npm ran no install script.
 * npm installs only those that fit, so the first of `files` that exists is taken.
 */
function findNative(from: string, wrapper: string, files: string[]): string | null {
  for (const file of files) {
    try {
      return createRequire(createRequire(from).resolve(`${wrapper}/package.json`)).resolve(file);
    } catch {
      // Not installed.
    }
  }
  return null;
}

/** The agents' programs among the dependencies of the module at `from`. PATH is never searched. */
export function findPrograms(from: string): Programs {
  const platform = `${process.platform}-${process.arch}`;
  const system = process.platform === "darwin" ? "apple-darwin" : "unknown-linux-musl";
  const triple = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-${system}`;
  const codex = findNative(from, "@openai/codex", [`@openai/codex-${platform}/vendor/${triple}/bin/codex`]);
  return {
    claude: findNative(
      from,
      "@anthropic-ai/claude-code",
      ["", "-musl"].map((build) => `@anthropic-ai/claude-code-${platform}${build}/claude`),
    ),
    codex: codex && dirname(dirname(codex)),
    opencode: findNative(
      from,
      "opencode-ai",
      ["-baseline", "", "-baseline-musl", "-musl"].map(
        (build) => `opencode-${platform}${build}/bin/opencode`,
      ),
    ),
  };
}
