import { setTimeout as sleep } from "node:timers/promises";
import type { CheckView } from "@lazy/core/evidence/checks";
import { printNote } from "../output/print";
import { eventPrinter } from "../output/transcript";
import type { Session, TaskName } from "../session";
import { PAUSE_MS, SHORT_WAIT_MS } from "./follow-trial";
import { retryWhileDown } from "./retry-while-down";

/** Waits for a check, by default the task's latest, and without `--json` prints its output as it comes. */
export async function followCheck({ api, json }: Session, name: TaskName, id?: string): Promise<CheckView> {
  const { print, endLine } = eventPrinter();
  let isWaitNoted = false;
  let cursor: string | undefined;
  let check_id = id;
  const read = () => {
    const timeout_ms = isWaitNoted ? undefined : SHORT_WAIT_MS;
    return api.checks.read.query({ ...name, check_id, cursor, timeout_ms }, { context: { quiet: true } });
  };
  for (;;) {
    const reading = await retryWhileDown(read);
    const { check, output, has_more } = reading;
    if (!isWaitNoted && !check.started_at && cursor === reading.cursor)
      printNote("The check waits for a worker.");
    isWaitNoted ||= cursor === reading.cursor || check.started_at !== null;
    [cursor, check_id] = [reading.cursor, check.id];
    if (output && !json) print({ type: "output", stream: "stdout", text: output });
    if (has_more) continue;
    if (check.result) {
      endLine();
      return check;
    }
    await sleep(PAUSE_MS);
  }
}
