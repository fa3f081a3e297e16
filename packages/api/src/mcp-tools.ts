import { LazyError } from "@lazy/core/errors";
import { describeIssues } from "@lazy/core/text/inputs";
import type { TurnCaller } from "@lazy/engine/access/caller";
import type { Engine } from "@lazy/engine/engine";
import { declareFinal, declareFinalInput } from "@lazy/engine/turns/declare-final";
import type { z } from "zod";

type Operation<Input> = (
  engine: Engine,
  caller: TurnCaller,
  input: Input,
) => Promise<Record<string, unknown>>;

export type Tool = { name: string; description: string; input: z.ZodObject; call: Operation<unknown> };

function tool<Schema extends z.ZodObject>(
  name: string,
  input: Schema,
  operation: Operation<z.output<Schema>>,
  description: string,
): Tool {
  const call: Tool["call"] = (engine, caller, given) => {
    const parsed = input.safeParse(given);
    if (!parsed.success) throw new LazyError("invalid", describeIssues(parsed.error));
    return operation(engine, caller, parsed.data);
  };
  return { name, description, input, call };
}

/** What a task's agent is offered. */
export const AGENT_TOOLS: Tool[] = [
  tool(
    "lazy_final",
    declareFinalInput,
    declareFinal,
    "Declare that the task's work is done and committed, so that it can be reviewed. This does not end your turn: finish with your report.",
  ),
];
