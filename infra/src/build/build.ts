import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { withCheckoutLock } from "../../bootstrap.js";
import { packageProgram, ROOT } from "../paths";
import { Problem } from "../problem";
import { NO_TELEMETRY, runVisibly } from "../processes/run-visibly";

const TURBO = [packageProgram("turbo"), "run", "--skip-infer"];

const planSchema = z.object({
  tasks: z.array(
    z.object({
      package: z.string(),
      task: z.string(),
      hash: z.string(),
      command: z.string(),
      directory: z.string(),
      outputs: z.tuple([z.string()], z.string()),
    }),
  ),
});

type Step = { package: string; task: string; hash: string; stampFile: string };

/** Generates and builds what is out of date. */
export const build = (except: string[] = []): Promise<void> => runStale(["generate", "build"], except);

/** Makes the database client alone, without which the source neither loads nor type-checks. */
export const generate = (): Promise<void> => runStale(["generate"], []);

/**
 * Turbo's cache is not used, because a hit rewrites the output, which a running server may be reading.
 * Each output folder records turbo's hash of its inputs instead.
 */
function runStale(tasks: string[], except: string[]): Promise<void> {
  return withCheckoutLock(async () => {
    const steps = plan();
    const stale = steps.filter((step) => !except.includes(step.package) && !isCurrent(step));
    for (const task of tasks) {
      const due = stale.filter((step) => step.task === task);
      if (due.length === 0) continue;
      const names = due.map((step) => step.package.replace("@lazy/", "")).join(", ");
      console.log(task === "build" ? `Building ${names}…` : "Generating the database client…");
      for (const { stampFile } of due) rmSync(stampFile, { force: true });
      // Leaving out the current ones, and not naming the stale ones, keeps the order that runs through others.
      const filters = steps
        .filter((step) => step.task === task && !due.includes(step))
        .map((step) => `--filter=!${step.package}`);
      const flags = ["--only", "--cache=local:,remote:", "--output-logs=errors-only", "--ui=stream"];
      if (!(await runVisibly([...TURBO, task, ...filters, ...flags], { NODE_ENV: "production" }))) {
        throw new Problem("The build failed: the reason is above. Fix that, then try again.");
      }
      for (const { stampFile, hash } of due) writeFileSync(stampFile, hash);
    }
  });
}

function plan(): Step[] {
  const [turbo = "", ...args] = [...TURBO, "build", "--dry=json"];
  const env = { ...process.env, ...NO_TELEMETRY };
  const json = execFileSync(turbo, args, {
    cwd: ROOT,
    env,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  return planSchema
    .parse(JSON.parse(json))
    .tasks.filter(({ command }) => command !== "<NONEXISTENT>")
    .map((step) => ({
      ...step,
      stampFile: join(ROOT, step.directory, step.outputs[0].replace("/**", ""), ".inputs-hash"),
    }));
}

function isCurrent({ stampFile, hash }: Step): boolean {
  return existsSync(stampFile) && readFileSync(stampFile, "utf8") === hash;
}
