import { json, objectOf, type Schema } from "./schemas";

const BYTES = { type: "string", format: "binary" };

function parameter(where: "query" | "path", name: string, description: string, required = true): object {
  return { in: where, name, description, required, schema: { type: "string" } };
}

/** The routes that carry bytes, and so are not in the routers. Their errors are under `error` itself. */
export function filePaths({ error, upload }: Record<"error" | "upload", Schema>): object {
  const failure = { description: "Failed, or refused.", content: json(objectOf({ error })) };
  const download = (name: string, summary: string, type: string, parameters: object[]) => ({
    get: {
      operationId: `files.${name}`,
      tags: ["files"],
      summary,
      parameters,
      responses: {
        200: { description: "The file.", content: { [type]: { schema: BYTES } } },
        default: failure,
      },
    },
  });
  const named = [parameter("path", "id", "The file's id."), parameter("path", "name", "The file's name.")];
  return {
    "/api/attachments": {
      put: {
        operationId: "files.upload",
        tags: ["files"],
        summary: "Upload a file, whose id then goes into a call's `attachments`.",
        parameters: [
          parameter("query", "project", "TEAM/NAME."),
          parameter("query", "name", "The file's name."),
        ],
        requestBody: { required: true, content: { "application/octet-stream": { schema: BYTES } } },
        responses: { 200: { description: "Stored.", content: json(upload) }, default: failure },
      },
    },
    "/api/attachments/{id}/{name}": download(
      "attachment",
      "Download a file that was given to a task.",
      "*/*",
      named,
    ),
    "/api/files/{id}/{name}": download("evidence", "Download a file that an agent attached.", "*/*", named),
    "/api/export": download(
      "export",
      "Export a project or a team, with a token of scope admin.",
      "application/gzip",
      [
        parameter("query", "project", "TEAM/NAME.", false),
        parameter("query", "team", "The team, in place of one project.", false),
      ],
    ),
  };
}
