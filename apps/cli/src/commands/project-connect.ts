import type { Command } from "commander";
import { invalid } from "../failure";
import { readPastedSecret } from "../input/read-text";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession } from "../session";

type Options = { forge?: string; apiUrl?: string; newSecret?: boolean };

export function projectConnect(parent: Command): void {
  parent
    .command("connect")
    .description(
      "connect the project to its origin's forge; the token comes on standard input, and serves git too",
    )
    .option(
      "--forge <name>",
      "github, gitlab or gitea (also for Forgejo); needed the first time, for a self-hosted one",
    )
    .option("--api-url <url>", "the forge's API, if it is not where the origin's address suggests")
    .option("--new-secret", "replace the webhook's secret, which is otherwise kept")
    .addHelpText(
      "after",
      examples(
        "lazy project connect --forge gitea < token.txt",
        "lazy project connect --forge gitlab --api-url https://example.com/gitlab/api/v4 < token.txt",
      ),
    )
    .action(async ({ forge, apiUrl, newSecret }: Options, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      const token = await readPastedSecret("token");
      const { connection, webhook, webhook_secret, forges } = await session.api.github.connect.mutate({
        ...{ project, forge, token },
        api_url: apiUrl,
        new_secret: newSecret,
      });
      if (!connection) throw invalid(`${project} has just been disconnected. Connect it again.`);
      const { words, repository, writes_as, will_not_work, your_login } = connection;
      session.answer({ project, ...connection, webhook, webhook_secret }, [
        `Connected ${project} to ${repository} on ${words.name}, writing as ${writes_as}.`,
        ...table(
          null,
          will_not_work.map((lack) => ["Notice", lack]),
        ),
        "",
        `With a webhook, Lazy reacts at once and not at its next poll. ${forges.find(({ id }) => id === connection.forge)?.advice.webhook}`,
        ...table(null, [
          ["URL", webhook.url],
          ["Secret", webhook_secret ?? ""],
          ["Events", webhook.events.join(", ")],
        ]),
        ...(your_login ? [] : ["", "To use @lazy there, each member runs `lazy project link-login`."]),
      ]);
    });
}

export function projectDisconnect(parent: Command): void {
  parent
    .command("disconnect")
    .description("disconnect the project from its forge; git then uses the origin's own credential again")
    .addHelpText("after", examples("lazy project disconnect"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      await session.api.github.disconnect.mutate({ project });
      session.answer({ project }, [`${project} is connected to no forge.`]);
    });
}
