import { z } from "zod";

/**
 * A model pays for a schema in every request, and some providers refuse a pattern that others take. A call that
 * breaks one of these rules is told so.
 */
const UNSAID = [
  "pattern",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minimum",
  "maximum",
  "propertyNames",
];

const isBlank = (value: unknown) => !value || (Array.isArray(value) && value.length === 0);

/** A tool's arguments as a model is told of them. */
export function toolSchema(input: z.ZodObject): { type: "object" } {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of UNSAID) delete jsonSchema[keyword];
      if (isBlank(jsonSchema.default)) delete jsonSchema.default;
    },
  });
  return { ...schema, type: "object" };
}
