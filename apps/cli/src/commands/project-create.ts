import { type Command, Option } from "commander";
import { invalid } from "../failure";
import { absoluteOrigin, withDeployKey } from "../input/origin";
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
  return withDeployKey(
    session,
    options,
    () => session.api.teams.createDeployKey.mutate({ team: name.split("/")[0] ?? "" }),
    async (keyId) =>
      session.api.projects.create.mutate({
        project: name,
        origin: options.origin && absoluteOrigin(options.origin),
        token: options.originTokenFile && (await readSecret(options.originTokenFile)),
        deploy_key_id: keyId,
        repository: options.github,
      }),
  );
}
