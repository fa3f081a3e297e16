// Prints the flags of a local repository's last commits: npm run flags -- PATH [COUNT] [CHECK]
import { execFileSync } from "node:child_process";
import { FLAG_CODES } from "@lazy/core/evidence/flags";
import { SETTINGS_FILE } from "@lazy/core/settings/layers";
import { oneLine } from "@lazy/core/text/harmless";
import { createMask } from "@lazy/core/text/mask";
import { measureFlags } from "@lazy/engine/branches/measure-flags";
import { diffEntries } from "@lazy/git/diff";

const [path = ".", count = "200", command = ""] = process.argv.slice(2);
const git = (...args: string[]) => execFileSync("git", ["-C", path, ...args], { encoding: "utf8" }).trim();
const repo = git("rev-parse", "--absolute-git-dir");
const commits = git("log", "--no-merges", "--min-parents=1", `--max-count=${count}`, "--format=%H %P %s")
  .split("\n")
  .filter(Boolean);
const fired = new Map(FLAG_CODES.map((code) => [code, 0]));
for (const line of commits) {
  const [head = "", base = "", ...subject] = line.split(" ");
  const check = { command, settingsPaths: [SETTINGS_FILE] };
  const flags = await measureFlags(repo, base, await diffEntries(repo, base, head), check, createMask([]));
  for (const { code, detail } of flags) {
    fired.set(code, (fired.get(code) ?? 0) + 1);
    console.log([head.slice(0, 8), code, oneLine(subject.join(" ")), detail].join("\t"));
  }
}
console.log(`${commits.length} commits: ${[...fired].map(([code, times]) => `${code} ${times}`).join(", ")}`);
