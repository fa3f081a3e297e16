import { expect, test } from "vitest";
import { explainRefusals } from "./proxy-admit";

test("several refused hosts are named together, with each cause said once", () => {
  const said = explainRefusals(
    [
      { name: "a.test", cause: "unlisted" },
      { name: "inner.test", cause: "private" },
      { name: "b.test", cause: "unlisted" },
      { name: "a.test", cause: "unlisted" },
    ],
    "sandbox.tool_hosts",
  );
  expect(said.split("Lazy's sandbox may not reach ")).toEqual([
    "",
    "a.test, b.test. To allow them, add them to sandbox.tool_hosts, in Settings, Configuration. ",
    expect.stringMatching(/^inner.test, which has a private address. Only Lazy's operator can allow it/),
  ]);
});
