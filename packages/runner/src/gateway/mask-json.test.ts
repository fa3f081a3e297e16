import { createMask } from "@lazy/core/text/mask";
import { expect, test } from "vitest";
import { maskJson } from "./mask-json";

test.each(["", "\uFEFF"])("a secret is masked in a request that begins with %j", (start) => {
  const body = Buffer.from(`${start}{"text":"a-project-secret"}`);
  expect(String(maskJson(createMask(["a-project-secret"]), body))).toBe(`${start}{"text":"***"}`);
});
