import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";

// GitHub's published description of its API. The stand-in validates each request and each reply against it.

const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");

/** OpenAPI 3.0's `nullable` also stands beside an `enum` or with no `type`, where JSON Schema has no such word. */
function toJsonSchema(key: string, value) {
  if (key === "examples" || key === "x-webhooks") return undefined;
  if (value?.nullable !== true) return value;
  const { nullable: _, ...rest } = value;
  return { anyOf: [rest, { type: "null" }] };
}

const { paths, components } = JSON.parse(readFileSync(file, "utf8"), toJsonSchema);

const ajv = addFormats(new Ajv({ strict: false, logger: false, inlineRefs: false, validateSchema: false }));
for (const [name, schema] of Object.entries(components.schemas)) ajv.addSchema(withPlainRefs(schema), name);

function withPlainRefs(schema) {
  return JSON.parse(JSON.stringify(schema).replaceAll("#/components/schemas/", ""));
}

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(2)
          .reduce((parent, key) => parent[key], components),
      )
    : node;

const validators = new Map();

function faultsOf(schema, value): string[] {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(withPlainRefs(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

const EXAMPLES = {
  uri: "https://example.test/",
  "date-time": "2020-01-01T00:00:00Z",
  email: "a@example.test",
};

/** `given`, with a plain value for each required field that it leaves out. */
function filled(node, given?) {
  const schema = resolve(node);
  if (given === null) return null;
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices)
    return given === undefined && choices.some(({ type }) => type === "null")
      ? null
      : filled(choices[0], given);
  if (schema.allOf) return Object.assign({}, ...schema.allOf.map((part) => filled(part, given)).reverse());
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  if (!schema.properties)
    return (
      given ??
      schema.enum?.[0] ??
      EXAMPLES[schema.format] ??
      { string: "x", boolean: false, object: {} }[schema.type] ??
      0
    );
  const keys = new Set([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  return Object.fromEntries(
    [...keys].map((key) => [key, filled(schema.properties[key] ?? {}, given?.[key])]),
  );
}

const jsonOf = (node) => resolve(node)?.content?.["application/json"]?.schema;

/** `route` is such as `GET /user`. */
export function operationOf(route: string) {
  const [method, path] = route.split(" ");
  const operation = paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${route}.`);
  const parameters = (operation.parameters ?? []).map(resolve);
  return {
    requestFaults(values: Record<string, string>, body: unknown): string[] {
      const schema = resolve(jsonOf(operation.requestBody));
      const fields = (schema?.anyOf?.[0] ?? schema)?.properties ?? {};
      return [
        ...Object.entries(values).flatMap(([name, text]) => {
          const known = parameters.find((parameter) => parameter.name === name)?.schema;
          if (!known) return `it has no parameter ${name}`;
          return faultsOf(known, resolve(known).type === "integer" ? Number(text) : text);
        }),
        ...Object.keys(body ?? {}).flatMap((name) => (name in fields ? [] : `it has no field ${name}`)),
        ...(schema && (body || resolve(operation.requestBody).required) ? faultsOf(schema, body) : []),
      ];
    },

    reply(status: number, given: unknown): { body: unknown; faults: string[] } {
      // The description leaves out the 422 for a commit that does not exist.
      if (status === 422 && path.endsWith("/statuses/{sha}")) return { body: given, faults: [] };
      if (!operation.responses[status]) return { body: given, faults: [`it never answers ${status}`] };
      const schema = jsonOf(operation.responses[status]);
      const body = schema ? filled(schema, given) : given;
      return { body, faults: schema ? faultsOf(schema, body) : [] };
    },
  };
}
