import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "./handler";

function section({ name, description, offeredTo, input }) {
  const { properties, required = [] } = z.toJSONSchema(input, { io: "input" });
  const fields = Object.entries(properties).map(
    ([field, { description = "" }]) =>
      `- \`${field}\`${required.includes(field) ? "" : " (optional)"}${description && `: ${description}`}`,
  );
  return [`## ${name}`, `For: ${offeredTo.join(", ")}.`, description, fields.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

test("the manual has every tool as agents are told of it (after a change, run vitest with -u)", async () => {
  const top =
    "# Every tool\n\nThis page is made from the tools' own descriptions. Every caller is a _reader_, an _agent_ is one in a work turn, and a _planner_ one in a plan turn. [MCP tools](mcp.md) has the rest.";
  await expect(`${[top, ...TOOLS.map(section)].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../../../docs/mcp-reference.md",
  );
});
