import { LIMITS } from "@lazy/core/limits";
import { decodeText } from "@lazy/core/text/decode";
import { type Pins, pinsIn, VERSION_FILES } from "@lazy/core/tools/version-files";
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
  await box.exec(["sh", "-c", `${script}\n${READ}`, "sh", ...VERSION_FILES], { stdout });
  const [path = "", ...fields] = Buffer.concat(chunks).toString().split("\0");
  const texts = new Map<string, string>();
  const tooLarge: string[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [name = "", bytes] = [fields[at], Buffer.from(fields[at + 1] ?? "", "base64")];
    if (bytes.length <= LIMITS.manifestBytes) texts.set(name, decodeText(bytes));
    else
      tooLarge.push(
        `${name} is over the limit of ${LIMITS.manifestBytes / 1024 ** 2} MB, so no tool was taken from it. Name its tools in automation.tools.`,
      );
  }
  const { tools, ignored } = pinsIn((name) => texts.get(name));
  return { path, pins: { tools, ignored: [...tooLarge.map((message) => ({ message })), ...ignored] } };
}
