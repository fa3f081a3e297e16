import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Conversation, type Script, sampleScript, scriptedModel } from "@lazy/sample/scripted-model";
import type { Front } from "./model-fronts";

export type SeenRequest = { method: string; path: string; headers: IncomingHttpHeaders; body: string };

export type ModelServer = {
  url: string;
  /** Every request, refused ones too. */
  requests: SeenRequest[];
  /** What the script was asked, in order. */
  conversations: Conversation[];
  /** While set, the server behaves as that kind of endpoint. */
  front?: Front;
  /** As a network that fails would. */
  dropConnections(): void;
  close(): Promise<void>;
};

/** A stand-in for both providers' APIs on a loopback port. With no script, it plays the sample's. */
export async function startModelServer(options: { key: string; script?: Script }): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const conversations: Conversation[] = [];
  const answer = scriptedModel({
    key: options.key,
    script: (conversation, signal) => {
      conversations.push(conversation);
      return (options.script ?? sampleScript)(conversation, signal);
    },
  });
  const server = createServer(async (incoming, outgoing) => {
    const hungUp = new AbortController();
    outgoing.on("close", () => hungUp.abort());
    try {
      const { method = "GET", url: path = "/", headers } = incoming;
      const body = await text(incoming);
      requests.push({ method, path, headers, body });
      const init = { method, headers: headers as Record<string, string>, signal: hungUp.signal };
      const request = new Request(`http://model${path}`, { ...init, body: body || null });
      const response = await (model.front ? model.front(request, answer) : answer(request));
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
    } catch (error) {
      outgoing.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model: ModelServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    conversations,
    dropConnections: () => server.closeAllConnections(),
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return model;
}

/** A script that gives these replies in order after each prompt, one for each tool result. */
export function inOrder(...replies: Awaited<ReturnType<Script>>[]): Script {
  return ({ results }) => replies[results.length] ?? { text: "Done." };
}
