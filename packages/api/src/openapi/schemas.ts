export type Schema = Record<string, unknown>;

export function objectOf(properties: Record<string, Schema>): Schema {
  return { type: "object", properties, required: Object.keys(properties) };
}

export function json(schema: Schema): object {
  return { "application/json": { schema } };
}
