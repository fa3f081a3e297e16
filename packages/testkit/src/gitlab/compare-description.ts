import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { OPERATIONS } from "./description";

// Lists where the table in description.ts says what GitLab's OpenAPI file does not.

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Give the path of a copy of doc/api/openapi/openapi_v3.yaml, from GitLab's repository.");
  process.exit(2);
}
const { paths, components } = parse(readFileSync(file, "utf8"), { uniqueKeys: false, maxAliasCount: -1 });

const resolve = (node) => (node?.$ref ? resolve(components.schemas[node.$ref.split("/").pop()]) : node);
const schemaOf = (holder) => resolve(Object.values<{ schema }>(holder?.content ?? {})[0]?.schema);
const unnamed = (path: string) => path.replace(/\{\w+\}/g, "{}");

function differences(where: string, nullable, node): string[] {
  const [ours, theirs] = [nullable.anyOf?.[0] ?? nullable, resolve(node)];
  if (!theirs) return [`${where} is not in the file`];
  if (theirs.type && ![ours.type].flat().includes(theirs.type))
    return [`${where} is of type ${theirs.type} in the file`];
  if (ours.items) return theirs.items ? differences(`${where}[]`, ours.items, theirs.items) : [];
  return [
    ...(ours.enum ?? [])
      .filter((value) => !theirs.enum?.includes(value))
      .map((value) => `${where} has no value ${value}`),
    ...Object.entries(ours.properties ?? {}).flatMap(([name, field]) =>
      differences(`${where}.${name}`, field, theirs.properties?.[name]),
    ),
  ];
}

function compare(name: string, { statuses, takes, gives }): string[] {
  const [method, path] = name.replace("~", "/projects/{id}").split(" ");
  const found = Object.keys(paths).find((one) => unnamed(one) === unnamed(`/api/v4${path}`));
  const theirs = paths[found]?.[method.toLowerCase()];
  if (!theirs) return ["it is not in the file"];
  const inQuery = (theirs.parameters ?? []).filter((parameter) => parameter.in === "query");
  const body = schemaOf(theirs.requestBody);
  const properties = {
    ...Object.fromEntries(inQuery.map((one) => [one.name, one.schema])),
    ...body?.properties,
  };
  const required = [
    ...inQuery.filter((one) => one.required).map((one) => one.name),
    ...(body?.required ?? []),
  ];
  const ours = z.toJSONSchema(takes);
  const success = Object.keys(theirs.responses).find((status) => status.startsWith("2"));
  return [
    ...differences("request", ours, { properties }),
    ...required
      .filter((field) => !ours.required?.includes(field))
      .map((field) => `request.${field} is required`),
    ...statuses
      .filter((status) => !theirs.responses[status])
      .map((status) => `status ${status} is not in the file`),
    ...differences("reply", z.toJSONSchema(gives), schemaOf(theirs.responses[success])),
  ];
}

/** Where the table follows GitLab's source or its API's manual instead. */
const KNOWN = [
  // A field with no documented type is a string in the file, or an object with no fields.
  "GET ~: reply.merge_trains_enabled is of type string in the file",
  "GET ~: reply.permissions.project_access is not in the file",
  "GET ~: reply.permissions.group_access is not in the file",
  "GET ~/members/all/{user}: reply.access_level is of type string in the file",
  // In a query the list is one text with commas.
  "GET ~/issues: request.labels is of type array in the file",
  // The project has issues turned off.
  "GET ~/issues: status 403 is not in the file",
  // These routes paginate a list.
  "GET ~/merge_requests/{iid}/reviewers: reply is of type object in the file",
  "GET ~/merge_requests/{iid}/pipelines: request.page is not in the file",
  "GET ~/merge_requests/{iid}/pipelines: request.per_page is not in the file",
  "GET ~/merge_requests/{iid}/pipelines: reply is of type object in the file",
  "POST ~/merge_trains/merge_requests/{iid}: reply is of type object in the file",
  // The route gives its service's result.
  "POST ~/merge_requests/{iid}/cancel_merge_when_pipeline_succeeds: reply.status is not in the file",
  // A log is plain text.
  "GET ~/jobs/{job}/trace: reply is of type object in the file",
  // The route leaves its framework's status for a POST as it is.
  "POST ~/statuses/{sha}: status 201 is not in the file",
];

const all = Object.entries(OPERATIONS).flatMap(([name, operation]) =>
  compare(name, operation).map((difference) => `${name}: ${difference}`),
);
const news = all.filter((line) => !KNOWN.includes(line));
const counts = `${all.length - news.length} known differences, ${news.length} new`;
console.log([...news, `${Object.keys(OPERATIONS).length} operations: ${counts}.`].join("\n"));
process.exitCode = news.length ? 1 : 0;
