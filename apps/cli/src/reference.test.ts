import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ALL_CODES, exitCodeOf } from "./failure";
import { loadProgram } from "./program";

function helpOf(command) {
  let text = "";
  command.configureOutput({
    writeOut: (part) => (text += part),
    getOutHelpWidth: () => 100,
    getOutHasColors: () => false,
  });
  command.configureHelp({ showGlobalOptions: false }).outputHelp();
  return text.trimEnd();
}

const program = await loadProgram();
const commands = program.commands.filter((command) => !command.name().startsWith("_"));

test("every command's help has examples, and each names only options that exist", () => {
  for (const command of commands) {
    const [, examples = ""] = helpOf(command).split("\nExamples:\n");
    expect(examples, command.name()).toContain(`lazy ${command.name()}`);
    const known = [program, command, ...command.commands].flatMap(({ options }) =>
      options.map(({ long }) => long),
    );
    for (const [, line] of examples.matchAll(new RegExp(`lazy ${command.name()} ([^|#\n]*)`, "g")))
      expect(known, line).toEqual(expect.arrayContaining(line.match(/--[a-z-]+/g) ?? []));
  }
});

test("the manual lists each error code beside its exit code", () => {
  const rows = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8").split("\n");
  // Only runners meet a stale lease.
  for (const code of ALL_CODES.filter((code) => code !== "stale_lease"))
    expect(rows.find((row) => row.startsWith(`| ${exitCodeOf(code)} `))).toContain(`\`${code}\``);
});

test("the manual has every command's help (after a change, run vitest with -u)", async () => {
  const sections = commands.flatMap((command) =>
    [command, ...command.commands].map((one) => {
      const heading = one === command ? `## ${one.name()}` : `### ${command.name()} ${one.name()}`;
      return `${heading}\n\n\`\`\`text\n${helpOf(one)
        .replace(/\n *-h, --help.*/, "")
        .replace(/\n\nOptions:(?=\n\n|$)/, "")}\n\`\`\``;
    }),
  );
  const top =
    "# Every command\n\nThis page is made from the commands' own help. Each also takes `--project` and `--json`. [The CLI](cli.md) has the rest.";
  await expect(`${[top, ...sections].join("\n\n")}\n`).toMatchFileSnapshot("../../../docs/cli-reference.md");
});
