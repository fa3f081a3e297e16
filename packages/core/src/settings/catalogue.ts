import { z } from "zod";
import { profileSchema, SECTIONS, serverSchema, type Traits } from "./schema";

export type Value = string | number | boolean | string[] | Record<string, string | number>;

/** A setting as a form or a reference page needs it. */
export type Setting = Traits & {
  /** Such as `["daemon", "auto_resume"]`, or `["agents", "codex", "model"]`. */
  path: string[];
  help: string;
  kind: "text" | "number" | "flag" | "choice" | "list" | "table" | "numbers";
  choices: string[];
  default: Value | null;
};

const KINDS: Record<string, Setting["kind"]> = {
  integer: "number",
  number: "number",
  boolean: "flag",
  array: "list",
  object: "table",
};

function kindOf({
  enum: choices,
  type,
  additionalProperties: entry,
}: z.core.JSONSchema.BaseSchema): Setting["kind"] {
  if (choices) return "choice";
  return typeof entry === "object" && entry.type === "integer" ? "numbers" : (KINDS[String(type)] ?? "text");
}

function settingsIn(section: z.ZodObject): (path: string[]) => Setting[] {
  const described = Object.entries(section.shape).map(([name, schema]: [string, z.ZodType]) => {
    const json = z.toJSONSchema(schema);
    const { guarded, zeroIsNoLimit }: Traits = schema.meta() as Traits;
    const setting = {
      help: json.description ?? "",
      kind: kindOf(json),
      choices: (json.enum ?? []).map(String),
      default: (schema.parse(undefined) ?? null) as Value | null,
      ...(guarded && { guarded }),
      ...(zeroIsNoLimit && { zeroIsNoLimit }),
    };
    return { name, setting };
  });
  return (path) => described.map(({ name, setting }) => ({ path: [...path, name], ...setting }));
}

const FIXED = Object.entries(SECTIONS).flatMap(([name, section]) => settingsIn(section)([name]));
const ofProfile = settingsIn(profileSchema);
const ofServer = settingsIn(serverSchema);

/** Every setting of a project that has these agent profiles and MCP servers. */
export function catalogue(profiles: string[], servers: string[] = []): Setting[] {
  return [
    ...FIXED,
    ...profiles.flatMap((name) => ofProfile(["agents", name])),
    ...servers.flatMap((name) => ofServer(["mcp", name])),
  ];
}
