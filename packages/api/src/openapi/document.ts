import { VERSION } from "@lazy/core/version";
import type { AnyProcedure } from "@trpc/server";
import { z } from "zod";
import { appRouter } from "../router";
import generated from "./answers.json";
import { filePaths } from "./file-paths";
import { describeTakes, OPERATIONS, type OperationPath } from "./operations";
import { json, objectOf, type Schema } from "./schemas";

const answers: Record<string, Schema | null> = generated.answers;
const procedures = appRouter._def.procedures as unknown as Record<OperationPath, AnyProcedure>;

const DESCRIPTION = `Every operation is a POST of a JSON object, with an API token as the bearer.
An answer is under \`result.data\`, and an error's code and message under \`error.data.lazy\`.
Later releases may add fields, values and operations.`;

const FAILURE = objectOf({
  error: objectOf({
    message: { type: "string" },
    data: objectOf({ httpStatus: { type: "integer" }, lazy: answers.error ?? {} }),
  }),
});

function inputOf({ _def }: AnyProcedure): Schema {
  const [input = z.object({})] = _def.inputs as z.ZodType[];
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      // Most other languages cannot compile a pattern with Unicode classes.
      if (jsonSchema.pattern?.includes("\\p{")) delete jsonSchema.pattern;
    },
  });
  // The shared description is written for agents, who upload with a tool.
  const { attachments } = schema.properties ?? {};
  if (typeof attachments === "object") attachments.description = "Ids from `files.upload`.";
  return schema;
}

function operationOf(path: OperationPath): object {
  const [takes, summary] = OPERATIONS[path];
  const data = answers[path];
  return {
    operationId: path,
    tags: [path.split(".")[0]],
    summary,
    description: `The least token: ${describeTakes(takes)}.`,
    ...(takes === "none" && { security: [] }),
    // Required even if it is empty, so that a generated client sends the Content-Type.
    requestBody: { required: true, content: json(inputOf(procedures[path])) },
    responses: {
      200: { description: "Done.", content: json(objectOf({ result: objectOf(data ? { data } : {}) })) },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

/** The OpenAPI 3.1 description of the install at this address. */
export function openApiDocument(url: string): object {
  const calls = (Object.keys(OPERATIONS) as OperationPath[]).map((path) => [
    `/api/trpc/${path}`,
    { post: operationOf(path) },
  ]);
  return {
    openapi: "3.1.0",
    info: {
      title: "Lazy",
      version: VERSION,
      description: DESCRIPTION,
      license: { name: "MIT", identifier: "MIT" },
    },
    servers: [{ url }],
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(calls), ...filePaths(generated.answers) },
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer", description: "From `lazy token create`." },
      },
      responses: { Failure: { description: "Failed, or refused.", content: json(FAILURE) } },
      schemas: generated.schemas,
    },
  };
}
