import type { Command } from "commander";
import { invalid } from "../failure";
import { readPastedSecret } from "../input/read-text";
import { examples } from "../options";
import { printNote } from "../output/print";
import { openSession } from "../session";

export function projectLinkLogin(parent: Command): void {
  parent
    .command("link-login")
    .description(
      "link your login on the project's forge; a token of yours on standard input proves it, and is not stored",
    )
    .addHelpText("after", examples("lazy project link-login < my-token.txt"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      const { connection, forges } = await session.api.github.connection.query({ project });
      if (!connection)
        throw invalid(`${project} is connected to no forge. An admin runs \`lazy project connect\`.`);
      const { api_url, words } = connection;
      if (process.stdin.isTTY)
        printNote(
          `The token goes to ${api_url}. ${forges.find(({ id }) => id === connection.forge)?.advice.login}`,
        );
      const { login } = await session.api.account.linkLogin.mutate({
        api_url,
        token: await readPastedSecret("token"),
      });
      session.answer({ api_url, login }, [`Linked ${login} on ${words.name}.`]);
    });
}
