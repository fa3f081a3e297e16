import { oneLine } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import { type Command, Option } from "commander";
import { examples } from "../options";
import { type Colour, paint } from "../output/print";
import { table } from "../output/table";
import { openSession } from "../session";
import { type SetUpOptions, setUp } from "./doctor-set-up";

const COLOURS: Record<string, Colour> = { ok: "green", warning: "yellow", failed: "red" };

export function doctor(parent: Command): void {
  parent
    .command("doctor")
    .description("check that the project can run a task; propose, try and save its set-up")
    .option("--suggest", "propose tools, install, setup and accept_check from the repository's files")
    .addOption(
      new Option(
        "-f, --file <file>",
        "your own TOML in place of the proposal; - is standard input",
      ).conflicts("suggest"),
    )
    .option(
      "--trial",
      "run tools, install, setup, services and the check on the default branch, with no model",
    )
    .option("--apply", "save the proposal to the Configuration; with --trial, only if that passes")
    .addOption(
      new Option("--stop", "stop the project's trial").conflicts(["suggest", "file", "trial", "apply"]),
    )
    .addHelpText(
      "after",
      examples(
        "lazy doctor",
        "lazy doctor --project default/shop",
        "lazy doctor --suggest --trial --apply",
        "lazy doctor -f set-up.toml --trial",
      ),
    )
    .action(async ({ stop, ...options }: SetUpOptions & { stop?: boolean }, command: Command) => {
      const session = openSession(command);
      if (options.suggest || options.trial || options.apply || options.file !== undefined)
        return setUp(session, options);
      if (stop) {
        const answer = await session.api.trials.stop.mutate({ project: await session.project() });
        return session.answer(answer, [answer.stopped ? "The trial was stopped." : "No trial is under way."]);
      }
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
