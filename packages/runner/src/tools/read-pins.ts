import { LIMITS } from "@lazy/core/limits";
import { type Pins, pinsInFiles, VERSION_FILES } from "@lazy/core/tools/version-files";
import type { Box } from "../box";

/** Prints `PATH`, then each version file's name and its bytes in base 64, with a NUL after each. */
const READ = `printf '%s\\0' "$PATH"
for file; do
  [ -f "$file" ] || continue
  printf '%s\\0' "$file"; head -c ${LIMITS.manifestBytes + 1} "$file" | base64; printf '\\0'
done`;

/** The sandbox's `PATH` and what the worktree pins, by one command, which runs `script` first. */
export async function readPins(box: Box, script: string): Promise<{ path: string; pins: Pins }> {
  const chunks: Buffer[] = [];
  const stdout = (data: Buffer) => void chunks.push(data);
  // The script writes to an agent's home, where a link could lead its output into the `PATH` that is read here.
  await box.exec(["sh", "-c", `{\n${script}\n} >/dev/null\n${READ}`, "sh", ...VERSION_FILES], { stdout });
  const [path = "", ...fields] = Buffer.concat(chunks).toString().split("\0");
  const files = new Map<string, Buffer>();
  for (let at = 0; at + 1 < fields.length; at += 2)
    files.set(fields[at] ?? "", Buffer.from(fields[at + 1] ?? "", "base64"));
  return { path, pins: pinsInFiles(files) };
}
