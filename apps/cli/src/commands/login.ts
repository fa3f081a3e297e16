import { hostname } from "node:os";
import { namesTokenFault } from "@lazy/core/errors";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { Failure, failureOf } from "../failure";
import { FOR_SECRETS, readTextOrNothing } from "../input/read-text";
import { type Login, readLogins, storeLogin } from "../local/logins";
import { openBrowser } from "../local/open-browser";
import { examples } from "../options";
import { printNote } from "../output/print";
import { connect } from "../server/connect";
import { retryWhileDown } from "../server/retry-while-down";
import { checkedToken, findServer, serverOf } from "../server/target";
import { answerer } from "../session";

const OVERRIDDEN = "LAZY_TOKEN is set, and counts in place of any login.";

export function login(parent: Command): void {
  parent
    .command("login")
    .description("log in to a server, by approving a code in your browser")
    .argument("[url]", "its address (default: the one in use)")
    .option("--with-token", "read an API token from standard input instead")
    .addHelpText(
      "after",
      examples("lazy login https://lazy.example.com", "lazy login --with-token < token.txt"),
    )
    .action(async (url: string | undefined, options: { withToken?: boolean }, command: Command) => {
      const server = url === undefined ? findServer() : serverOf(url, url);
      const earlier = readLogins()[server];
      const made: Login = options.withToken
        ? { token: checkedToken((await readTextOrNothing("-", FOR_SECRETS)).trim(), "The token") }
        : await byCode(server);
      const { email } = await connect({ server, token: made.token })
        .account.me.query()
        .catch((error: unknown) => {
          const { body } = failureOf(error);
          if (body.code !== "unauthenticated" || namesTokenFault(body)) throw error;
          throw new Failure({
            code: "unauthenticated",
            message: `That token is not valid at ${server}. Copy it again.`,
          });
        });
      // The previous token is not revoked, because a connector may be using it.
      storeLogin(server, earlier?.token === made.token ? earlier : made);
      answerer(command)({ server, email }, [oneLine(`Logged in to ${server} as ${email}.`)]);
      if (process.env.LAZY_TOKEN?.trim()) printNote(OVERRIDDEN);
    });
}

async function byCode(server: string): Promise<Login> {
  const { logins } = connect({ server });
  const { secret, code, url } = await logins.begin.mutate({ device: hostname().slice(0, 63) || "unnamed" });
  printNote(`Your code is ${code}. Enter it at ${url}`);
  if (process.stdin.isTTY) openBrowser(url);
  for (;;) {
    const made = await retryWhileDown(() => logins.finish.mutate({ secret }));
    if (made) return made;
  }
}

export function logout(parent: Command): void {
  parent
    .command("logout")
    .description("forget the login, and revoke the token that it made")
    .addHelpText("after", examples("lazy logout"))
    .action(async (_: unknown, command: Command) => {
      const server = findServer();
      const stored = readLogins()[server];
      if (!stored)
        throw new Failure({ code: "unauthenticated", message: `You are not logged in to ${server}.` });
      storeLogin(server, null);
      if (stored.id)
        await connect({ server, token: stored.token })
          .tokens.revoke.mutate({ id: stored.id })
          .catch((error: unknown) => {
            if (failureOf(error).body.code !== "unauthenticated")
              printNote(`The token could not be revoked. Do that at ${server}/account.`);
          });
      answerer(command)({ server }, [`Logged out of ${server}.`]);
      if (process.env.LAZY_TOKEN?.trim()) printNote(OVERRIDDEN);
    });
}
