import { createRequire } from "node:module";
import type { Programs } from "./harness";

/** The native program lies in a package for the platform, and is there even if npm ran no install script. */
function findClaude(from: string): string | null {
  const name = "@anthropic-ai/claude-code";
  for (const libc of ["", "-musl"]) {
    try {
      const wrapper = createRequire(from).resolve(`${name}/package.json`);
      return createRequire(wrapper).resolve(`${name}-linux-${process.arch}${libc}/claude`);
    } catch {
      // npm installs only the one that fits.
    }
  }
  return null;
}

/** The agents' programs among the dependencies of the module at `from`. PATH is never searched. */
export function findPrograms(from: string): Programs {
  return { claude: findClaude(from) };
}
