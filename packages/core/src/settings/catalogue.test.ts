import { expect, test } from "vitest";
import { catalogue } from "./catalogue";

const code = (text) => `\`${text}\``;

function row({ path, help, choices, guarded, default: usual }) {
  const value = Array.isArray(usual)
    ? usual.map(code).join(", ")
    : usual === null
      ? ""
      : code(JSON.stringify(usual));
  const notes = [
    choices.length && `One of ${choices.map(code).join(", ")}.`,
    guarded && "Only in the Configuration.",
  ];
  return `| ${code(path.join("."))} | ${value} | ${[help, ...notes].filter(Boolean).join(" ")} |`;
}

test("the manual lists every setting as the schema has it (after a change, run vitest with -u)", async () => {
  const page = [
    "# Every setting",
    "",
    "This page is made from `packages/core/src/settings/schema.ts`. [Settings](settings.md) says where they go.",
    "",
    "| Key | Default | Meaning |",
    "| --- | --- | --- |",
    ...catalogue(["NAME"], ["NAME"]).map(row),
  ];
  await expect(`${page.join("\n")}\n`).toMatchFileSnapshot("../../../../docs/settings-reference.md");
});
