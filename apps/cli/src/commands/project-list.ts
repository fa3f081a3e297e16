import type { Command } from "commander";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession } from "../session";

export function projectList(parent: Command): void {
  parent
    .command("list")
    .description("list the projects that you can see")
    .addHelpText("after", examples("lazy project list"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const projects = await session.api.projects.list.query();
      const rows = projects.map(({ name, default_branch, origin }) => [
        name,
        default_branch ?? "",
        origin ?? "hosted by Lazy",
      ]);
      const none = ["No projects yet. Make one with `lazy project create TEAM/NAME`."];
      session.answer(projects, rows.length ? table(["PROJECT", "BRANCH", "ORIGIN"], rows) : none);
    });
}
