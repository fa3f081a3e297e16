import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "@lazy/testkit/api-client";
import type { Ledger } from "../ledger";

export type Desk = { api: Api; ledger: Ledger; patienceMs: number };

export type Person = ReturnType<typeof personOn>;

type Failure = Error & { data?: { lazy?: { code: string } } };

const PASSING = ["internal", "origin_unreachable", "forge_unreachable"];

/** Someone who steers one task. They try again when Lazy does not answer, and never rescue a parked task. */
export function personOn({ api: { tasks }, ledger, patienceMs }: Desk, project: string, task: string) {
  const name = { project, task };
  let words = 0;
  const newWord = () => `word-${task}-p${++words}`;

  /** Repeats `attempt` until it gives something. A refusal is thrown, unless it is one of `expected`. */
  async function until<T>(
    what: string,
    attempt: () => Promise<T | false>,
    expected: string[] = [],
  ): Promise<T> {
    let last = "";
    for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(300)) {
      const result = await attempt().catch((error: Failure) => {
        const code = error.data?.lazy?.code ?? "internal";
        if (![...PASSING, ...expected].includes(code)) throw error;
        last = error.message;
        return false as const;
      });
      if (result) return result;
    }
    throw new Error(`Gave up waiting for ${what}. ${last}`);
  }

  /**
   * An earlier try whose answer was lost may have succeeded.
   * The repeat is then refused with a code in `done`.
   */
  const once = (what: string, call: () => Promise<unknown>, ...done: string[]) =>
    until(what, () =>
      call().then(
        () => true,
        (error: Failure) => done.includes(error.data?.lazy?.code ?? "") || Promise.reject(error),
      ),
    );

  const look = async () =>
    (await tasks.wait.query({ project, tasks: [task], timeout_ms: 5000 })).settled[0] ?? false;

  /** Each try has a word of its own, which counts only if that try is answered. */
  async function say(as: "feedback" | "note", send: (word: string) => Promise<unknown>): Promise<true> {
    const word = newWord();
    await send(word);
    ledger.words.push({ task, word, as });
    return true;
  }

  const create = (code: string, fields: { type?: "cluster"; prompt?: string; parent?: string }) =>
    once("a new task", () => tasks.create.mutate({ project, code, goal: `Do ${code}`, ...fields }), "taken");

  async function askToAccept(): Promise<true> {
    ledger.accepts.push({ task, id: (await tasks.accept.mutate(name)).id });
    return true;
  }

  return {
    task,
    until,
    newWord,
    rest: () => until("it to come to rest", look),

    async start(plan?: object, code = task) {
      const word = newWord();
      await create(
        code,
        plan ? { type: "cluster", prompt: `plan: ${JSON.stringify(plan)}` } : { prompt: word },
      );
      if (!plan && !code.endsWith("-broken")) ledger.words.push({ task: code, word, as: "prompt" });
      await once("its start", () => tasks.start.mutate({ project, task: code }), "busy", "wrong_status");
    },

    addChild: (code: string) => create(code, { parent: task }),

    unblock: () =>
      until(
        "an unblock",
        async () =>
          (await look()) && say("feedback", (feedback) => tasks.unblock.mutate({ ...name, feedback })),
        ["busy"],
      ),

    note: () => until("a note", () => say("note", (message) => tasks.comment.mutate({ ...name, message }))),

    stop: () => once("a stop", () => tasks.stop.mutate(name), "wrong_status"),

    close: (code = task) =>
      once("a close", () => tasks.close.mutate({ project, task: code }), "wrong_status", "not_found"),

    submit: () =>
      until("its pull request", async () => (await tasks.submit.mutate(name)).pull_request?.number ?? false, [
        "busy",
      ]),

    checkResult: async () =>
      (await until("its check", async () => (await look()) && tasks.show.query(name))).evidence.check?.result,

    tryToAccept: () =>
      until("an accept", async () => (await look()) && askToAccept(), ["busy", "wrong_status"]),

    /** Accepts those that are left again, until the `good` ones have landed. */
    acceptTogether: (codes: string[], good: string[]) =>
      until("its stack", async () => {
        const { settled } = await tasks.wait.query({ project, tasks: codes, timeout_ms: 5000 });
        if (settled.length < codes.length) return false;
        const left = codes.filter((code) =>
          settled.some((one) => one.code === code && one.status !== "complete"),
        );
        if (!left.some((code) => good.includes(code))) return true;
        await tasks.acceptMany.mutate({ project, tasks: left });
        return false;
      }),

    /** An accept that is refused, as while the origin is down, is tried again. */
    accept: () =>
      until("its accept", async () => {
        const rested = await look();
        if (!rested || rested.status === "complete") return rested;
        await askToAccept();
        return false;
      }, ["busy", "wrong_status"]),
  };
}
