import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import type { AppRouter } from "@lazy/api/router";
import { messageOf } from "@lazy/core/errors";
import { PROTOCOL, PROTOCOL_HEADER } from "@lazy/core/runner/protocol";
import { oneLine } from "@lazy/core/text/harmless";
import { checkNetwork } from "@lazy/network/check-network";
import { fetchServer } from "@lazy/network/fetch-server";
import { type ConnectorEvent, chooseSandbox, ownMeans, startConnector } from "@lazy/runner/connector";
import { asRunnerServer, CALL_TIMEOUT_MS, runnerHeaders } from "@lazy/runner/server-calls";
import { createTRPCClient, httpLink } from "@trpc/client";
import { Failure, failureOf, invalid } from "../failure";
import { readLine } from "../input/read-line";
import { configFolder } from "../local/logins";
import { paint, printFailure, printJsonLine, printLines, printNote } from "../output/print";
import { table } from "../output/table";
import { connect } from "../server/connect";
import type { Session } from "../session";

export type ConnectOptions = {
  name?: string;
  dir?: string;
  slots: number;
  team?: string[];
  sandbox: boolean;
  yes?: boolean;
};

const NO_SANDBOX = `Warning: there is no sandbox. Agents, and the project's own commands, run as you: they can read, change and send anything that you can, your keys and your Lazy login among it.
This connector takes only turns that you ask for, but those also carry out what is in the repository, and in others' notes and comments.`;

export async function runConnector({ target, json }: Session, options: ConnectOptions): Promise<void> {
  const { sandbox: sandboxed, slots, team: share_with = [] } = options;
  if (!sandboxed) await warnOfNoSandbox(options.yes || json);
  const sandbox = await chooseSandbox(sandboxed, printNote).catch((error: unknown) => {
    throw new Failure({ code: "no_sandbox", message: messageOf(error) });
  });
  const name =
    options.name ??
    (hostname()
      .toLowerCase()
      .split(".")[0]
      ?.replace(/[^a-z0-9]+/g, "-") ||
      "laptop");
  checkNetwork(process.env);
  const api = connect(target, { [PROTOCOL_HEADER]: String(PROTOCOL) });
  const { id, token } = await api.connectors.register.mutate({ name, sandboxed, share_with });
  const data = process.env.XDG_DATA_HOME || join(homedir(), ".local/share");
  const dir = resolve(options.dir ?? join(data, "lazy/connectors", id));

  const { agents, keys } = ownMeans();
  const whose = share_with.length
    ? `your tasks, and those of ${share_with.join(" and ")}`
    : "tasks that you started";
  const facts = [
    ["Takes", sandboxed ? whose : `your own turns of ${whose}`],
    ["Sandbox", sandbox.name],
    ["Agents", agents.join(", ") || "none on the PATH"],
    [
      "Keys",
      keys.join(", ") ||
        (sandboxed ? "none: set ANTHROPIC_API_KEY or OPENAI_API_KEY" : "each agent's own login"),
    ],
    ["Folder", dir],
  ];
  if (json)
    printJsonLine({ event: "registered", id, name, sandbox: sandbox.name, agents, keys, folder: dir });
  else
    printLines([
      oneLine(`This is the connector ${name} of ${target.server}. Ctrl-C stops it.`),
      ...table(null, facts),
      "",
    ]);

  const link = httpLink({
    url: `${target.server}/api/trpc`,
    headers: runnerHeaders(token),
    fetch: fetchServer,
  });
  const { runner } = createTRPCClient<AppRouter>({ links: [link] });
  const connector = startConnector({
    server: asRunnerServer(runner),
    awaitWork: (wait_ms) =>
      runner.awaitWork.mutate({ wait_ms }, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }),
    serverUrl: target.server,
    token,
    dir,
    slots,
    sandbox,
    hidden: [configFolder()],
    tell: json
      ? printJsonLine
      : (event) =>
          printLines([`${paint("dim", new Date().toTimeString().slice(0, 8))} ${oneLine(describe(event))}`]),
  });

  const message =
    "This connector was revoked, its token has expired, or another of its name has started. Run `lazy connect` again.";
  const revoked = new Failure({ code: "unauthenticated", message });
  const fault = await new Promise<unknown>((end) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => end(null));
    // Even after an uncaught error, or with standard output closed, the agents' work is saved first.
    process
      .on("uncaughtException", end)
      .stdout.removeAllListeners("error")
      .on("error", () => end(null));
    void connector.refused.then(({ code, message }) =>
      end(code === "wrong_version" ? new Failure({ code, message }) : revoked),
    );
  });
  if (!fault && !json) printNote("Saving the work, and handing the turns back…");
  await connector.stop(fault);
  if (fault) printFailure(failureOf(fault), json);
  // Open long polls would keep the process alive.
  process.exit(fault ? 1 : 0);
}

async function warnOfNoSandbox(isSettled?: boolean): Promise<void> {
  printNote(NO_SANDBOX);
  if (isSettled || !process.stdin.isTTY) return;
  if (!/^y(es)?$/i.test((await readLine("Go on? [y/N]"))?.trim() ?? ""))
    throw invalid("Nothing was started.");
}

const ENDED: Record<string, string> = {
  completed: "ended",
  stopped: "was stopped",
  handed_back: "was handed back",
  suspended: "waits for its subtasks, with no sandbox",
  usage_limit: "waits for the model's usage limit",
  lost: "lost its lease; its work goes to the next turn",
};

function describe(event: ConnectorEvent): string {
  switch (event.event) {
    case "online":
      return "Connected.";
    case "offline":
      return `The connection is lost (${event.cause}). Trying again; no work is lost.`;
    case "warning":
      return `Warning: ${event.message}`;
    case "began":
      return `${event.project} ${event.task}: turn ${event.turn} is running on ${event.harness}.`;
    case "ended":
      return `${event.project} ${event.task}: turn ${event.turn} ${ENDED[event.outcome] ?? event.outcome}. ${event.detail ?? ""}`;
  }
}
