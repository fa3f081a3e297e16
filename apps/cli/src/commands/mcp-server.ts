import { harmless } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { readSecret } from "../input/read-text";
import { examples } from "../options";
import { printNote } from "../output/print";
import { table } from "../output/table";
import type { Api } from "../server/connect";
import { openSession } from "../session";

type Server = Awaited<ReturnType<Api["mcpServers"]["list"]["query"]>>["servers"][number];
type Test = Awaited<ReturnType<Api["mcpServers"]["test"]["query"]>>;

const NAME = ["<name>", "the server, as in [mcp.NAME]"] as const;

export { mcpServer as "mcp-server" };

function mcpServer(parent: Command): void {
  const group = parent
    .command("mcp-server")
    .description("list and test the project's MCP servers, and store their credentials")
    .addHelpText(
      "after",
      examples(
        "lazy mcp-server",
        "lazy mcp-server set-credential tracker < token.txt",
        "lazy mcp-server test tracker",
      ),
    );

  group
    .command("list", { isDefault: true })
    .description("list the servers of the Configuration")
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const list = await session.api.mcpServers.list.query({ project: await session.project() });
      session.answer(
        list,
        list.servers.length
          ? table(["NAME", "CREDENTIAL", "SERVER"], list.servers.map(serverRow))
          : [
              "The project has no MCP server. Add one to the Configuration as [mcp.NAME], with `lazy config`.",
            ],
      );
      if (list.notice) printNote(list.notice);
    });
  group
    .command("test")
    .description("connect to a remote server and list its tools; exits 1 unless that works")
    .argument(...NAME)
    .action(async (name: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const test = await session.api.mcpServers.test.query({ project: await session.project(), name });
      session.answer(test, testLines(test));
      if (test.state !== "working") process.exitCode = 1;
    });
  group
    .command("set-credential")
    .description("test a remote server's credential, and store it for that address")
    .argument(...NAME)
    .option("-f, --file <file>", "the credential; - is standard input", "-")
    .option("--header <name>", "send it as this header's whole value, and not as a Bearer token")
    .action(async (name: string, { file, header }: { file: string; header?: string }, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      if (file === "-" && process.stdin.isTTY)
        printNote("Paste the credential, then press Enter and Ctrl-D.");
      const value = await readSecret(file);
      const test = await session.api.mcpServers.setCredential.mutate({ project, name, value, header });
      session.answer(test, ["The credential is saved.", ...testLines(test)]);
    });
  group
    .command("remove-credential")
    .description("remove a server's stored credential")
    .argument(...NAME)
    .action(async (name: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      const answer = await session.api.mcpServers.removeCredential.mutate({ project, name });
      session.answer(answer, [
        answer.removed ? "The credential is removed." : "No credential has that name.",
      ]);
    });
}

function serverRow({ name, url, command, credential }: Server): string[] {
  const stored = credential && (credential.url === url ? (credential.header ?? "Bearer") : "not in use");
  return [name, stored ?? "none", url ?? command?.join(" ") ?? "not in the Configuration"];
}

const VERDICTS = { working: "works", failed: "failed", untested: "was not tested" };

function testLines({ name, state, message, tools }: Test): string[] {
  const rows = tools.map((tool) => [tool.name, tool.read_only ? "yes" : "no", tool.description]);
  return [
    `${name} ${VERDICTS[state]}. ${harmless(message)}`,
    ...(rows.length ? table(["TOOL", "READ-ONLY", "DESCRIPTION"], rows) : []),
  ];
}
