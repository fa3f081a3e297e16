import { LazyError } from "@lazy/core/errors";
import { proseInput, referenceInput } from "@lazy/core/text/inputs";
import { z } from "zod";

export const verdictsInput = z
  .record(referenceInput, proseInput)
  .optional()
  .describe("By code, your judgement of each, for its journal.");

/** Each verdict by its task's id. One that would be lost refuses the whole call, while it can still be mended. */
export function verdictsById(
  tasks: { id: string; code: string }[],
  verdicts: z.infer<typeof verdictsInput> = {},
): Map<string, string> {
  const ids = new Map(tasks.flatMap(({ id, code }) => [id, code].map((name) => [name, id] as const)));
  const found = new Map<string, string>();
  for (const [name, verdict] of Object.entries(verdicts)) {
    const id = ids.get(name.toLowerCase());
    if (!id || found.has(id)) {
      const fault = id ? "has two verdicts" : "is not a task that this call accepts";
      throw new LazyError(
        "invalid",
        `verdicts: ${name} ${fault}, so nothing was done. Give one verdict for each task that you name, under its code.`,
      );
    }
    found.set(id, verdict);
  }
  return found;
}
