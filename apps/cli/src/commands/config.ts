import { type SettingInForce, SOURCE_NAMES } from "@lazy/core/settings/layers";
import { harmless } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { readText } from "../input/read-text";
import { examples } from "../options";
import { printNote } from "../output/print";
import { table } from "../output/table";
import { openSession } from "../session";

export function config(parent: Command): void {
  const group = parent
    .command("config")
    .description("show the project's settings, or change its Configuration")
    .addHelpText(
      "after",
      examples("lazy config", "lazy config get > settings.toml", "lazy config set -f settings.toml"),
    );
  const shown = async (command: Command) => {
    const session = openSession(command);
    return { session, view: await session.api.settings.show.query({ project: await session.project() }) };
  };

  group
    .command("show", { isDefault: true })
    .description("list the settings in force, each with its source")
    .action(async (_: unknown, command: Command) => {
      const { session, view } = await shown(command);
      session.answer(view, table(["KEY", "SOURCE", "VALUE"], view.settings.flatMap(settingRow)));
      view.notices.forEach(printNote);
    });
  group
    .command("get")
    .description("print the Configuration, which wins over lazy.toml")
    .action(async (_: unknown, command: Command) => {
      const { session, view } = await shown(command);
      session.answer(view, view.toml ? [harmless(view.toml).trimEnd()] : []);
    });
  group
    .command("set")
    .description("replace the Configuration; earlier ones stay in its history")
    .requiredOption("-f, --file <file>", "the TOML; - is standard input")
    .action(async ({ file }: { file: string }, command: Command) => {
      const toml = await readText(file);
      const session = openSession(command);
      const view = await session.api.settings.save.mutate({ project: await session.project(), toml });
      session.answer(view, [`The Configuration is at revision ${view.revision}.`]);
      view.notices.forEach(printNote);
    });
}

function settingRow({ path, source, value }: SettingInForce): string[][] {
  return value === null ? [] : [[path.join("."), SOURCE_NAMES[source], JSON.stringify(value)]];
}
