import { setTimeout as sleep } from "node:timers/promises";
import { describeCredential, READ_ONLY } from "@lazy/core/access/origin-credential";
import { type Command, Option } from "commander";
import { invalid } from "../failure";
import { absoluteOrigin, withDeployKey } from "../input/origin";
import { FOR_SECRETS, readTextOrNothing } from "../input/read-text";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession } from "../session";

type Options = { deployKey?: boolean; deployKeyId?: string; credential: boolean };

export function projectOrigin(parent: Command): void {
  parent
    .command("origin")
    .description(
      "change the origin's address or credential, after testing them; a new token comes on standard input",
    )
    .argument("[url-or-path]", "the new address; with none, only the credential changes")
    .addOption(new Option("--deploy-key", "generate a new key for an SSH origin").conflicts("deployKeyId"))
    .option("--deploy-key-id <id>", "use a key that --deploy-key generated")
    .addOption(
      new Option("--no-credential", "drop the stored token or deploy key").conflicts([
        "deployKey",
        "deployKeyId",
      ]),
    )
    .addHelpText(
      "after",
      examples(
        "lazy project origin < token.txt",
        "lazy project origin https://git.example.com/acme/shop.git < token.txt",
        "lazy project origin git@git.example.com:acme/shop.git --deploy-key",
      ),
    )
    .action(async (address: string | undefined, options: Options, command: Command) => {
      const session = openSession(command);
      const { projects } = session.api;
      const project = await session.project();
      const hasChosen = options.deployKey || options.deployKeyId !== undefined || !options.credential;
      const token = hasChosen || (address && !/^\s*https?:/i.test(address)) ? undefined : await pipedToken();
      if (!address && !token && !hasChosen)
        throw invalid(
          "No token came on standard input, so nothing was changed. Run `lazy project origin < token.txt`, or give a new address, --deploy-key or --no-credential.",
        );
      const changed = await withDeployKey(
        session,
        options,
        () => projects.createDeployKey.mutate({ project }),
        (keyId) =>
          projects.changeOrigin.mutate({
            project,
            origin: address && absoluteOrigin(address),
            ...(options.credential ? { token, deploy_key_id: keyId } : { token: null, deploy_key_id: null }),
          }),
      );
      const facts = [
        ["Origin", changed.origin ?? ""],
        ["Credential", describeCredential(changed.credential)],
        ...(changed.can_push ? [] : [["Notice", READ_ONLY]]),
      ];
      session.answer({ project, ...changed }, [`Changed the origin of ${project}.`, ...table(null, facts)]);
    });
}

/** Long enough for a password manager at the other end of the pipe. */
const PIPE_SECONDS = 20;

/**
 * The token is optional, so a terminal is not waited for, and a pipe not for ever: the program that started
 * Lazy may just have left it open. Going on without the token could drop one that is only late.
 */
async function pipedToken(): Promise<string | undefined> {
  if (process.stdin.isTTY) return undefined;
  const late = sleep(PIPE_SECONDS * 1000, null, { ref: false });
  const text = await Promise.race([readTextOrNothing("-", FOR_SECRETS), late]);
  if (text !== null) return text.trim() || undefined;
  process.stdin.destroy();
  throw invalid(
    `Standard input did not end within ${PIPE_SECONDS} seconds, so nothing was changed. Give a new token with \`< token.txt\`, or none with \`< /dev/null\`.`,
  );
}
