import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { checkImports } from "../imports/check-imports";
import { ROOT } from "../paths";

export function imports(): number {
  const list = [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "apps",
    "packages",
    "infra",
    "e2e",
  ];
  const files = execFileSync("git", list, { cwd: ROOT, encoding: "utf8" })
    .split("\0")
    .filter((file) => /\.[cm]?[jt]sx?$/.test(file) && existsSync(join(ROOT, file)));
  const breaches = checkImports(
    Object.fromEntries(files.map((file) => [file, readFileSync(join(ROOT, file), "utf8")])),
  );
  console.log(breaches.join("\n") || `The imports of ${files.length} files obey the table.`);
  return breaches.length === 0 ? 0 : 1;
}
