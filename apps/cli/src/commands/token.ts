import { describeInstant, TOKEN_SCOPES, type TokenScope } from "@lazy/core/access/tokens";
import { oneLine } from "@lazy/core/text/harmless";
import { type Command, InvalidArgumentError, Option } from "commander";
import { Failure, invalid } from "../failure";
import { examples } from "../options";
import { printNote } from "../output/print";
import { table } from "../output/table";
import { openSession } from "../session";

type CreateOptions = { scope?: TokenScope; only?: string; expires?: string };

const CI_EXAMPLE = "lazy token create ci --scope steer --only acme/shop --expires 30d";

function onlyOne(name: string, earlier: string | undefined): string {
  if (earlier === undefined) return name;
  throw new InvalidArgumentError(
    "A token is for one team or one project. Name the team, or make two tokens.",
  );
}

async function create(name: string, options: CreateOptions, command: Command): Promise<void> {
  // It would be ignored, and the token would reach further than was meant.
  if (command.optsWithGlobals<{ project?: string }>().project && options.only === undefined)
    throw invalid("To limit a token to a project, give --only TEAM/PROJECT in place of --project.");
  const session = openSession(command);
  const made = await session.api.tokens.create.mutate({ name, ...options });
  // Only the token goes to standard output, so that it can be piped into a secret store.
  session.answer(made, [made.token]);
  if (session.json) return;
  const expiry = made.expires_at ? `expires on ${describeInstant(made.expires_at)}` : "never expires";
  const limits = `the scope ${made.scope} in ${made.only ?? "all your teams"}, and ${expiry}`;
  printNote(`Copy the token now: Lazy cannot show it again. It has ${limits}.`);
}

async function list(_: unknown, command: Command): Promise<void> {
  const session = openSession(command);
  const tokens = await session.api.tokens.list.query();
  const rows = tokens.map((one) => [
    one.name,
    one.scope,
    one.only ?? "all",
    one.expired ? "expired" : (one.expires_at?.slice(0, 10) ?? "never"),
    one.last_used_at?.slice(0, 10) ?? "never",
    one.id,
  ]);
  session.answer(tokens, table(["NAME", "SCOPE", "FOR", "EXPIRES", "USED", "ID"], rows));
}

async function revoke(named: string, _: unknown, command: Command): Promise<void> {
  const session = openSession(command);
  const wanted = oneLine(named);
  const tokens = await session.api.tokens.list.query();
  const [found, ...others] = tokens.filter(({ id, name }) => id === wanted || name === wanted);
  if (!found)
    throw new Failure({ code: "not_found", message: `Token ${wanted} not found. See \`lazy token list\`.` });
  if (others.length)
    throw invalid(`${others.length + 1} tokens are named ${wanted}. Give an id from \`lazy token list\`.`);
  await session.api.tokens.revoke.mutate({ id: found.id });
  session.answer({ id: found.id, name: found.name }, [`Revoked ${found.name}.`]);
}

export function token(parent: Command): void {
  const tokens = parent
    .command("token")
    .description("create, list and revoke your API tokens")
    .addHelpText("after", examples(CI_EXAMPLE));
  tokens
    .command("create")
    .description("create a token, and print it once")
    .argument("<name>", "what it is for")
    .addOption(
      new Option("--scope <scope>", "the most that it may do (default: admin)").choices(TOKEN_SCOPES),
    )
    .option(
      "--only <team[/project]>",
      "the one team or project that it reaches (default: all of yours)",
      onlyOne,
    )
    .option("--expires <time>", "how long it lasts, such as 12h or 30d (default: never)")
    .addHelpText("after", examples(CI_EXAMPLE, "lazy token create dashboard --scope read --only acme"))
    .action(create);
  tokens
    .command("list")
    .description("list your tokens, without their secrets")
    .addHelpText("after", examples("lazy token list"))
    .action(list);
  tokens
    .command("revoke")
    .description("revoke a token")
    .argument("<token>", "its name or id")
    .addHelpText("after", examples("lazy token revoke ci"))
    .action(revoke);
}
