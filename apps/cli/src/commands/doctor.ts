import { oneLine } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import type { Command } from "commander";
import { examples } from "../options";
import { type Colour, paint } from "../output/print";
import { table } from "../output/table";
import { openSession } from "../session";

const COLOURS: Record<string, Colour> = { ok: "green", warning: "yellow", failed: "red" };

export function doctor(parent: Command): void {
  parent
    .command("doctor")
    .description("check that the project can run a task, and show what its LAZY.md costs")
    .addHelpText("after", examples("lazy doctor", "lazy doctor --project default/shop"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const found = await session.api.projects.doctor.query({ project: await session.project() });
      const { checks, system_prompt, lazy_md } = found;
      session.answer(found, [
        ...table(
          null,
          checks.map(({ name, status, message }) => [
            { text: status, colour: COLOURS[status] },
            name,
            message,
          ]),
        ),
        "",
        `${paint("bold", "Agent's system prompt")}: ${describe(system_prompt)}`,
        `  LAZY.md: ${lazy_md.characters ? describe(lazy_md) : "none"}`,
        ...lazy_md.files.map((file) => `    ${oneLine(file.path)}: ${describe(file)}`),
      ]);
      if (!found.ok) process.exitCode = 1;
    });
}

function describe({ characters, tokens }: { characters: number; tokens: number }): string {
  return `${plural(characters, "character")}, about ${plural(tokens, "token")}`;
}
