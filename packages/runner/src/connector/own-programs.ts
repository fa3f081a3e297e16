import { realpathSync } from "node:fs";
import { findProgram } from "@lazy/sandbox/find-program";
import { findPrograms } from "../harnesses/find-programs";
import type { Programs } from "../harnesses/harness";

/** The agents on the person's PATH. What npm put there is a launcher, so the native program behind it is taken. */
export function ownPrograms(): Programs {
  const find = (name: keyof Programs): string | null => {
    const onPath = findProgram(name);
    const real = onPath && realpathSync(onPath);
    return real && (/[/]node_modules[/]/.test(real) ? (findPrograms(real)[name] ?? real) : real);
  };
  return { claude: find("claude"), codex: find("codex"), opencode: find("opencode") };
}
