import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { accept } from "./commands/accept";
import { close } from "./commands/close";
import { create } from "./commands/create";
import { diff } from "./commands/diff";
import { list } from "./commands/list";
import { projectCreate } from "./commands/project-create";
import { projectList } from "./commands/project-list";
import { show } from "./commands/show";
import { start } from "./commands/start";
import { stop } from "./commands/stop";
import { unblock } from "./commands/unblock";
import { wait } from "./commands/wait";
import { watch } from "./commands/watch";
import { failureOf } from "./failure";
import { printFailure } from "./output/print";

const EPILOGUE = `
Variables:
  LAZY_URL      the server (default: http://localhost:3000)
  LAZY_TOKEN    an API token, made in the web app
  LAZY_PROJECT  TEAM/NAME; not needed while you can see only one project

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused by a rule.`;

// Commands inherit these settings, so they come first.
const program = new Command("lazy")
  .description("Hand coding tasks to agents, and review what they did.")
  .version(version, "--version")
  .option("--project <team/name>", "the project to work in")
  .option("--json", "print JSON, errors too")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride()
  .addHelpText("after", EPILOGUE);

const project = program.command("project").description("create and list projects");
for (const define of [projectCreate, projectList]) define(project);
for (const define of [create, start, unblock, stop, wait, watch, list, show, diff, accept, close])
  define(program);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code === "EPIPE") process.exit();
  console.error(`The output cannot be written: ${error.message}`);
  process.exit(1);
});
process.stderr.on("error", () => {});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = failureOf(error);
  process.exitCode = failure.exitCode;
  printFailure(failure, process.argv.includes("--json"));
});
