import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { createInterface } from "node:readline/promises";
import { withCheckoutLock } from "../../bootstrap.js";
import { Problem } from "../problem";
import type { Program } from "./catalogue";
import { searchPath } from "./find";
import { adviceFor, installersHere, packagesFor, tooOld } from "./installers";

const missingOf = (programs: Program[]): Program[] => programs.filter((program) => !program.isInstalled());
const namesOf = (programs: Program[]): string => programs.map(({ name }) => name).join(", ");

/** Installs what is missing where it can, and leaves all of it on this process's PATH. */
export async function ensurePrograms(programs: Program[]): Promise<void> {
  let missing = missingOf(programs);
  if (missing.length > 0) {
    await withCheckoutLock(() => install(missing));
    missing = missingOf(missing);
  }
  process.env.PATH = searchPath().join(delimiter);
  if (missing.length === 0) return;
  const message = `Not installed: ${namesOf(missing)}. ${adviceFor(missing)}`;
  if (missing.some(({ without }) => !without)) throw new Problem(message);
  console.log(message, ...missing.map(({ without }) => without));
}

async function install(programs: Program[]): Promise<void> {
  const attended = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  for (const installer of installersHere()) {
    const wanted = missingOf(programs).filter(({ packages }) => packages[installer.key]);
    if (wanted.length === 0 || !installer.canRun(attended)) continue;
    if (attended && !(await agrees(`Install ${namesOf(wanted)} with ${installer.name}? [Y/n] `))) continue;
    // Not tethered: sudo needs the terminal, and a package manager that is cut off leaves a mess.
    const run = (packages: string[]) => {
      for (const [program = "", ...args] of installer.commands(packages))
        spawnSync(program, args, { stdio: [attended ? "inherit" : "ignore", "inherit", "inherit"] });
    };
    // On a fresh machine, it knows no versions until it has fetched its lists.
    if (wanted.some(({ least }) => least)) run([]);
    const offered = wanted.filter((program) => !tooOld(installer, program));
    if (offered.length === 0) continue;
    console.log(`Installing ${namesOf(offered)} with ${installer.name}…`);
    run(packagesFor(installer, offered));
  }
}

async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, terminal: false });
  const closed = new Promise<string>((resolve) => terminal.on("close", () => resolve("no")));
  const answer = await Promise.race([terminal.question(question), closed]);
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}
