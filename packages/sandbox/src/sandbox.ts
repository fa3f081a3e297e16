import type { ClientHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import { bubblewrap } from "./drivers/bubblewrap";
import type { Driver, SandboxSpec } from "./drivers/driver";
import { launch } from "./launch";
import { type CommandStreams, runCommand } from "./run-command";
import type { Command, Exit } from "./wire";

export { type Mount, SANDBOX_HOME, type SandboxSpec } from "./drivers/driver";
export { SandboxUnavailable } from "./launch";
export type { Command, CommandStreams, Exit };

/** Well above what a package manager holds open, so that the model is still reached. */
const MOST_CONNECTIONS = 256;
const ANSWER_MS = 3000;

/** The sandbox ended under a command. */
export class SandboxEnded extends Error {
  override readonly name = "SandboxEnded";
}

export type Running = { exit: Promise<Exit>; signal(name: NodeJS.Signals): void };

export type Sandbox = {
  run(command: Command, streams?: CommandStreams): Running;
  /** Hands over each connection made to this port on the sandbox's loopback. The host opens no port. */
  relay(port: number, onConnection: (connection: Duplex) => void): Promise<void>;
  /** Kills all but the supervisor and lasting commands; or, if it does not answer, the sandbox itself. */
  killAll(): Promise<void>;
  isOpen(): boolean;
  close(): Promise<void>;
};

export async function openSandbox(spec: SandboxSpec, driver: Driver = bubblewrap): Promise<Sandbox> {
  const { session, ended, kill } = await launch(driver, spec);
  const isOpen = () => !session.destroyed && !session.closed;
  const request = (path: string): ClientHttp2Stream =>
    session.request({ ":method": "POST", ":path": path }).on("error", () => {});
  const fail = async (): Promise<never> => {
    const slow = setTimeout(() => kill("its supervisor broke off"), ANSWER_MS);
    const why = await ended;
    clearTimeout(slow);
    throw new SandboxEnded(`The sandbox ended: ${why}.`);
  };
  let commands = 0;

  return {
    isOpen,
    run(command, streams = {}) {
      const id = ++commands;
      const exit = isOpen() ? runCommand(request(`/run/${id}`), command, streams) : Promise.resolve(null);
      return {
        exit: exit.then((result) => result ?? fail()),
        signal(name) {
          if (isOpen()) request(`/signal/${id}/${name}`).end().resume();
        },
      };
    },
    async relay(port, onConnection) {
      if (!isOpen()) return fail();
      let open = 0;
      // The first byte only says that the port is open.
      let waiting = -1;
      const acceptWaiting = () => {
        for (; waiting > 0 && open < MOST_CONNECTIONS && isOpen(); waiting--, open++) {
          const connection = request(`/accept/${port}`).on("close", () => {
            open--;
            acceptWaiting();
          });
          // Wrapped, because node:http mistakes an HTTP/2 stream for a socket of its own.
          onConnection(Duplex.from({ readable: connection, writable: connection }).on("error", () => {}));
        }
      };
      const listening = await new Promise<boolean>((resolve) => {
        request(`/listen/${port}`)
          .on("close", () => resolve(false))
          .on("data", (data: Buffer) => {
            waiting += data.length;
            acceptWaiting();
            resolve(true);
          });
      });
      if (!listening) await fail();
    },
    async killAll() {
      const slow = setTimeout(() => kill("its supervisor did not answer"), ANSWER_MS);
      if (isOpen()) await finished(request("/kill-others").end().resume()).catch(() => {});
      if (!isOpen()) await ended;
      clearTimeout(slow);
    },
    async close() {
      kill("it was closed");
      await ended;
    },
  };
}
