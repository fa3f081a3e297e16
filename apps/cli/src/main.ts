import { setFlagsFromString } from "node:v8";
import { VERSION } from "@lazy/core/version";
import { Command, CommanderError } from "commander";
import { accept } from "./commands/accept";
import { ask } from "./commands/ask";
import { builder } from "./commands/builder";
import { close, reject } from "./commands/close";
import { comment } from "./commands/comment";
import { completion } from "./commands/completion";
import { config } from "./commands/config";
import { connect } from "./commands/connect";
import { create } from "./commands/create";
import { diff } from "./commands/diff";
import { doctor } from "./commands/doctor";
import { edit } from "./commands/edit";
import { init } from "./commands/init";
import { journal } from "./commands/journal";
import { list } from "./commands/list";
import { login, logout } from "./commands/login";
import { loop } from "./commands/loop";
import { mcp } from "./commands/mcp";
import { pair } from "./commands/pair";
import { projectCreate } from "./commands/project-create";
import { projectList } from "./commands/project-list";
import { raised } from "./commands/raised";
import { reopen, revert } from "./commands/reopen";
import { reparent } from "./commands/reparent";
import { review } from "./commands/review";
import { search } from "./commands/search";
import { show } from "./commands/show";
import { resume, start } from "./commands/start";
import { stop } from "./commands/stop";
import { submit } from "./commands/submit";
import { sync } from "./commands/sync";
import { tag, untag } from "./commands/tag";
import { unblock } from "./commands/unblock";
import { url } from "./commands/url";
import { wait } from "./commands/wait";
import { watch } from "./commands/watch";
import { failureOf } from "./failure";
import { examples, withValuesAttached } from "./options";
import { printFailure } from "./output/print";

const EPILOGUE = `
Examples:
  lazy login https://lazy.example.com
  lazy init
  lazy create --goal "Fix the login redirect" --start --follow

Variables, which win over \`lazy login\` and \`lazy init\`:
  LAZY_URL      the server
  LAZY_TOKEN    an API token, made in the web app
  LAZY_PROJECT  TEAM/NAME; not needed while you can see only one project

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused by a rule.`;

// Commands inherit these settings, so they come first.
const program = new Command("lazy")
  .description("Hand coding tasks to agents, and review what they did.")
  .version(VERSION, "--version")
  .option("--project <team/name>", "the project to work in")
  .option("--json", "print JSON, errors too")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride()
  .addHelpText("after", EPILOGUE);

const GROUPS = {
  "Set up:": [login, logout, init, project, config, doctor, completion],
  "Make:": [create, edit, reparent, tag, untag],
  "Steer:": [start, unblock, resume, stop, ask, comment, sync, review, pair],
  "Finish:": [submit, accept, reject, revert, close, reopen, raised],
  "Look:": [list, search, show, diff, watch, wait, journal, url],
  "Drive:": [loop, builder, mcp, connect],
};
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const define of commands) define(program);
}

function project(parent: Command): void {
  const command = parent
    .command("project")
    .description("create and list projects")
    .addHelpText("after", examples("lazy project list"));
  for (const define of [projectCreate, projectList]) define(command);
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code === "EPIPE") process.exit();
  console.error(`The output cannot be written: ${error.message}`);
  process.exit(1);
});
process.stderr.on("error", () => {});

// Node would optimise the HTTP parser behind fetch, and wait for that before it exits.
setFlagsFromString("--liftoff-only");

const argv = withValuesAttached(program, process.argv);
program.parseAsync(argv).catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = failureOf(error);
  process.exitCode = failure.exitCode;
  printFailure(failure, argv.includes("--json"));
});
