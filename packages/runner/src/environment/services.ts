import { messageOf } from "@lazy/core/errors";
import { pause } from "../repeat";
import { type ServiceProcess, startServiceProcess } from "./service-process";
import type { Shell } from "./shell";

/** The wait before each restart in one turn. After the last, the service stays down. */
const RESTART_AFTER_MS = [100, 500, 1500];

export type Services = {
  /** Starts each once the one before it is ready. Says what went wrong; null if all came up. */
  start(commands: Record<string, string>): Promise<string | null>;
  stop(): Promise<void>;
};

export function createServices(shell: Shell): Services {
  const { transcript } = shell;
  const over = new AbortController();
  const { signal } = over;
  shell.signal.addEventListener("abort", () => over.abort(), { signal });
  const processes = new Set<ServiceProcess>();

  /** Calls `onUp` whenever it has become ready. Ends, with the reason, only if the service stays down. */
  async function keepRunning(name: string, command: string, onUp: () => void): Promise<string | null> {
    const label = `The service ${name} (automation.services)`;
    for (const restartAfter of [...RESTART_AFTER_MS, null]) {
      if (signal.aborted || shell.signal.aborted) break;
      const process = await startServiceProcess(shell, command);
      processes.add(process);
      const state = await process.untilReady(signal);
      if (signal.aborted) break;
      if (state === "slow")
        transcript.notice("warning", `${label} is still starting. Lazy goes on without waiting for it.`);
      if (state === "detached") {
        transcript.notice("warning", `${label} did not stay in the foreground, so Lazy cannot restart it.`);
        break;
      }
      if (state !== "ended") onUp();
      const how = await process.ended;
      if (signal.aborted) break;
      await process.stop();
      processes.delete(process);
      if (restartAfter === null)
        return `${label} stays down after ${RESTART_AFTER_MS.length} restarts. It ${how}`;
      transcript.notice("warning", `${label} is being restarted. It ${how}`);
      await pause(restartAfter, signal);
    }
    return null;
  }

  function bringUp(name: string, command: string): Promise<string | null> {
    transcript.notice("info", `Starting the service ${name}`);
    return new Promise((resolve) => {
      let wasUp = false;
      const onUp = () => {
        wasUp = true;
        resolve(null);
      };
      void keepRunning(name, command, onUp)
        .catch((error) => `The service ${name} could not be started. ${messageOf(error)}`)
        .then((problem) =>
          wasUp && problem && !signal.aborted ? transcript.notice("error", problem) : resolve(problem),
        );
    });
  }

  return {
    async start(commands) {
      let first: string | null = null;
      for (const [name, command] of Object.entries(commands)) {
        const problem = await bringUp(name, command);
        first ??= problem;
      }
      return first;
    },
    async stop() {
      over.abort();
      await Promise.all([...processes].map((process) => process.stop()));
      processes.clear();
    },
  };
}
