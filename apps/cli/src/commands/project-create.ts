import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { Failure, failureOf, invalid } from "../failure";
import { readLine } from "../input/read-line";
import { readSecret } from "../input/read-text";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession, type Session } from "../session";

export type OriginOptions = {
  origin?: string;
  github?: string;
  originTokenFile?: string;
  deployKey?: boolean;
  deployKeyId?: string;
};

export function withOriginOptions(command: Command): Command {
  return command
    .option(
      "--origin <url-or-path>",
      "a git URL, or a path on the server; with none, Lazy hosts the repository",
    )
    .option("--github <owner/name>", "a repository in one of the team's installations of the GitHub App")
    .option("--origin-token-file <file>", "an access token for an https origin; - reads standard input")
    .addOption(
      new Option("--deploy-key", "generate a key for an SSH origin").conflicts([
        "deployKeyId",
        "originTokenFile",
      ]),
    )
    .option("--deploy-key-id <id>", "use a key that --deploy-key generated");
}

export function projectCreate(parent: Command): void {
  withOriginOptions(parent.command("create"))
    .description("add a project, after testing its origin")
    .argument("<team/name>", "the new project")
    .addHelpText(
      "after",
      examples(
        "lazy project create default/shop --origin ../shop",
        "lazy project create default/shop --origin https://git.example.com/shop.git --origin-token-file token.txt",
        "lazy project create default/shop --origin git@git.example.com:shop.git --deploy-key",
      ),
    )
    .action(async (name: string, options: OriginOptions, command: Command) => {
      const session = openSession(command);
      const project = await addProject(session, name, options);
      const facts = [
        ["Page", project.url],
        project.origin ? ["Origin", project.origin] : ["Push to", project.clone_url],
        ["Branch", project.default_branch ?? "none yet: push a first commit before you start a task"],
        ...project.settings_notices.map((notice) => ["Notice", notice]),
      ];
      session.answer(project, [`Created ${project.name}.`, ...table(null, facts)]);
    });
}

export async function addProject(session: Session, name: string, options: OriginOptions) {
  if (options.deployKey && !options.origin)
    throw invalid("--deploy-key needs an SSH origin. Add --origin git@host:repo.git.");
  const keyId = options.deployKey ? await createDeployKey(session, name) : options.deployKeyId;
  return session.api.projects.create
    .mutate({
      project: name,
      origin: options.origin && absolute(options.origin),
      token: options.originTokenFile && (await readSecret(options.originTokenFile)),
      deploy_key_id: keyId,
      repository: options.github,
    })
    .catch((error: unknown) => {
      throw options.deployKey
        ? failureOf(error).adding(`To try the same key again, use --deploy-key-id ${keyId}.`)
        : error;
    });
}

/** Makes a local path absolute. As in git, an address with a colon before its first slash is remote. */
function absolute(origin: string): string {
  if (/^[^/]*:/.test(origin) && !existsSync(origin)) return origin;
  return resolve(origin.replace(/^~(?=\/|$)/, homedir));
}

/**
 * The origin must have the key before Lazy tests it.
 * With no terminal to wait at, the command must be run again.
 */
async function createDeployKey({ api, json }: Session, project: string): Promise<string> {
  const key = await api.teams.createDeployKey.mutate({ team: project.split("/")[0] ?? "" });
  const request = `Add this deploy key to the repository, with write access:\n\n${key.public_key}\n`;
  if (!json && process.stdin.isTTY && (await readLine(`${request}\nPress Enter when it is there.`)) !== null)
    return key.id;
  const message = `${request}\nThen run this command again with --deploy-key-id ${key.id} in place of --deploy-key.`;
  throw new Failure({ code: "deploy_key_needed", message, deploy_key: key });
}
