import { isCluster } from "@lazy/core/clusters/children";
import { LazyError } from "@lazy/core/errors";
import { describeIssues, referenceInput } from "@lazy/core/text/inputs";
import type { Steerer } from "@lazy/engine/kernel/access/caller";
import { guessProject } from "@lazy/engine/kernel/access/guess-project";
import type { Engine } from "@lazy/engine/kernel/engine";
import { z } from "zod";

export type Json = Record<string, unknown>;

/**
 * Every caller is a `reader`. An `agent` is in a work turn, a `planner` in a plan turn, and a `reviewer` in a
 * review or a self-review.
 */
export type Audience = "reader" | "builder" | "agent" | "planner" | "driver" | "reviewer";

export type Call = {
  engine: Engine;
  caller: Steerer;
  /** The project that the request's header or address names. */
  project: string | null;
  hungUp: AbortSignal;
};

export type Tool = {
  name: string;
  description: string;
  offeredTo: Audience[];
  /** What a builder sends. It may add `project`. */
  input: z.ZodObject;
  agentsInput: z.ZodObject;
  /** Null while the call waits on another run. */
  run(call: Call, given: Json): Promise<Json | null>;
};

/** Whose tools the caller is shown. A conversation's list never changes, since providers cache by prefix. */
export function listedAudiences(caller: Steerer): Audience[] {
  if (caller.kind === "person") return ["reader", "builder"];
  if (caller.turn.kind === "review") return ["reader", "reviewer"];
  return ["reader", "agent", "reviewer", ...(isCluster(caller.task) ? (["driver"] as const) : [])];
}

/** Whose tools the caller may use in this step. */
export function allowedAudiences(caller: Steerer): Audience[] {
  if (caller.kind === "person") return listedAudiences(caller);
  if (caller.turn.kind === "plan") return ["reader", "planner"];
  const reviews = ["review", "self_review", "revise"].includes(caller.step ?? "");
  const works = caller.turn.kind === "work";
  return listedAudiences(caller).filter(
    (role) => role === "reader" || (role === "reviewer" ? reviews : works),
  );
}

/** The fields that have a different name in a tool than in its operation. */
const NAMES: Record<string, string> = { task: "task_id", tasks: "task_ids" };

/** Fields that only the web app and the CLI use. */
const HIDDEN = [
  "project",
  "draft_id",
  "line_comments",
  "with_children",
  "override",
  "approve_files",
  "plan_turn",
  "replace",
  "seen_version",
];

/** Fields that only a person's builder has. An agent neither asks for a plan nor approves one. */
const BUILDERS_ONLY = ["plan"];

export const projectField = referenceInput.optional().describe("TEAM/NAME, if you have several projects.");

/** A tool reuses its operation's input schema, so each limit and each error is stated once. */
export function tool<Schema extends z.ZodObject>(
  name: string,
  offeredTo: Audience[],
  schema: Schema,
  run: (call: Call, input: z.output<Schema>) => Promise<Json | null>,
  description: string,
): Tool {
  const fields = Object.keys(schema.shape).filter((field) => !HIDDEN.includes(field));
  const objectOf = (some: string[]) =>
    z.object(Object.fromEntries(some.map((field) => [NAMES[field] ?? field, schema.shape[field]])));
  const agentsInput = objectOf(fields.filter((field) => !BUILDERS_ONLY.includes(field)));
  const buildersInput = objectOf(fields);
  return {
    name,
    description,
    offeredTo,
    input: buildersInput,
    agentsInput,
    async run(call, given) {
      const input = call.caller.kind === "person" ? buildersInput : agentsInput;
      const whole = input.extend({ project: projectField });
      const fieldOf = (key: string): z.ZodType | undefined =>
        Object.entries(whole.shape).find(([known]) => known === key)?.[1];
      // Models send null for a field that they mean to leave out.
      const meant = Object.entries(given).filter(
        ([key, value]) => value !== null || fieldOf(key)?.safeParse(null).success,
      );
      const parsed = whole.safeParse(Object.fromEntries(meant));
      if (!parsed.success) throw new LazyError("invalid", describeIssues(parsed.error));
      const data: Json = parsed.data;
      const own: Json = Object.fromEntries(fields.map((field) => [field, data[NAMES[field] ?? field]]));
      const project = await projectOf(call, parsed.data.project, [own.task, own.tasks].flat().find(Boolean));
      const answer = await run(call, { ...own, project } as z.output<Schema>);
      const unknown = meant.map(([key]) => key).filter((key) => !fieldOf(key));
      if (!answer || !unknown.length) return answer;
      const warning = `These arguments were ignored: ${unknown.slice(0, 20).join(", ")}. ${name} takes ${Object.keys(input.shape).join(", ")}.`;
      return { warning, ...answer };
    },
  };
}

async function projectOf({ engine, caller, project }: Call, given: unknown, task: unknown): Promise<string> {
  if (caller.kind === "turn") return caller.project;
  if (typeof given === "string") return given;
  return project ?? guessProject(engine, caller, typeof task === "string" ? task : undefined);
}
