import type { Dispatcher, RequestInit as SentInit } from "undici";
import { networkProblemIn } from "./problems";
import { isOwnNetwork, targetOf } from "./proxies";

let dispatcher: Dispatcher | undefined;

/** The `fetch` by which a worker, a connector or the CLI reaches Lazy's server. */
export async function fetchServer(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  if (isOwnNetwork(targetOf(new URL(String(url))))) return fetch(url, init);
  // Loaded only now, because that takes longer than most of the CLI's commands.
  const [{ createDispatcher }, undici] = await Promise.all([import("./dispatcher"), import("undici")]);
  dispatcher ??= createDispatcher(null);
  // A bundler gives a CommonJS package's exports as its default.
  const response = await undici.default
    .fetch(String(url), { ...init, dispatcher } as SentInit)
    .catch((error: unknown) => {
      throw networkProblemIn(error) ?? error;
    });
  return response as unknown as Response;
}
