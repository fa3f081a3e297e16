import { VERSION } from "@lazy/core/version";
import { Command } from "commander";

const EPILOGUE = `
Examples:
  lazy login https://lazy.example.com
  lazy init
  lazy create --goal "Fix the login redirect" --start --follow

Variables, which win over \`lazy login\` and \`lazy init\`:
  LAZY_URL      the server
  LAZY_TOKEN    an API token, from \`lazy token create\` or your account page
  LAZY_PROJECT  TEAM/NAME; not needed while you can see only one project

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused by a rule.`;

type Module = Record<string, unknown>;

/** Each module exports a function that has its command's name and defines that command. */
const GROUPS: Record<string, Record<string, () => Promise<Module>>> = {
  "Set up:": {
    login: () => import("./commands/login"),
    logout: () => import("./commands/login"),
    token: () => import("./commands/token"),
    init: () => import("./commands/init"),
    project: () => import("./commands/project"),
    config: () => import("./commands/config"),
    "mcp-server": () => import("./commands/mcp-server"),
    key: () => import("./commands/key"),
    doctor: () => import("./commands/doctor"),
    completion: () => import("./commands/completion"),
  },
  "Make:": {
    create: () => import("./commands/create"),
    import: () => import("./commands/import"),
    adopt: () => import("./commands/adopt"),
    schedule: () => import("./commands/schedule"),
    edit: () => import("./commands/edit"),
    reparent: () => import("./commands/reparent"),
    tag: () => import("./commands/tag"),
    untag: () => import("./commands/tag"),
  },
  "Steer:": {
    start: () => import("./commands/start"),
    unblock: () => import("./commands/unblock"),
    resume: () => import("./commands/start"),
    stop: () => import("./commands/stop"),
    ask: () => import("./commands/ask"),
    comment: () => import("./commands/comment"),
    sync: () => import("./commands/sync"),
    review: () => import("./commands/review"),
    pair: () => import("./commands/pair"),
  },
  "Finish:": {
    check: () => import("./commands/check"),
    submit: () => import("./commands/submit"),
    accept: () => import("./commands/accept"),
    reject: () => import("./commands/close"),
    revert: () => import("./commands/reopen"),
    close: () => import("./commands/close"),
    reopen: () => import("./commands/reopen"),
    raised: () => import("./commands/raised"),
  },
  "Look:": {
    list: () => import("./commands/list"),
    search: () => import("./commands/search"),
    show: () => import("./commands/show"),
    diff: () => import("./commands/diff"),
    download: () => import("./commands/download"),
    watch: () => import("./commands/watch"),
    wait: () => import("./commands/wait"),
    journal: () => import("./commands/journal"),
    usage: () => import("./commands/usage"),
    url: () => import("./commands/url"),
  },
  "Drive:": {
    loop: () => import("./commands/loop"),
    builder: () => import("./commands/builder"),
    mcp: () => import("./commands/mcp"),
    connect: () => import("./commands/connect"),
  },
};

/** Given a command's name, loads only that command, which keeps start-up fast. */
export async function loadProgram(wanted = ""): Promise<Command> {
  // Commands inherit these settings, so they are made before any command is added.
  const program = new Command("lazy")
    .description("Hand coding tasks to agents, and review what they did.")
    .version(VERSION, "--version")
    .option("--project <team/name>", "the project to work in")
    .option("--json", "print JSON, errors too")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText("after", EPILOGUE);

  const isKnown = Object.values(GROUPS).some((group) => Object.hasOwn(group, wanted));
  for (const [heading, group] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(group))
      if (!isKnown || name === wanted) ((await load())[name] as (parent: Command) => void)(program);
  }
  return program;
}
