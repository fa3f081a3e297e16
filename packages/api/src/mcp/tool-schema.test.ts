import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "./handler";
import { toolSchema } from "./tool-schema";

test("no tool's schema has a pattern, which some providers refuse, and each has all its arguments", () => {
  for (const { name, input } of TOOLS) {
    const schema = toolSchema(input);
    expect(JSON.stringify(schema), name).not.toMatch(/"(pattern|\$schema)":/);
    expect(Object.keys(schema.properties), name).toEqual(Object.keys(input.shape));
  }
});

test("a schema keeps what a model needs in order to choose: types, choices, help and defaults", () => {
  const input = z.object({
    pattern: z.string().max(5).describe("Help"),
    side: z.enum(["old", "new"]).default("new"),
    tags: z.array(z.string().regex(/x/)).default([]),
  });
  expect(toolSchema(input)).toEqual({
    type: "object",
    required: ["pattern"],
    properties: {
      pattern: { type: "string", description: "Help" },
      side: { type: "string", enum: ["old", "new"], default: "new" },
      tags: { type: "array", items: { type: "string" } },
    },
  });
});
