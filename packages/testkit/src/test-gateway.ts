import { once } from "node:events";
import { createServer, type RequestListener, request } from "node:http";
import { type AddressInfo, createServer as createTcpServer, type Server } from "node:net";
import { text } from "node:stream/consumers";
import { usualAuth } from "@lazy/core/models/connection";
import type { Outcome } from "@lazy/core/runner/protocol";
import { createGateway, type Route } from "@lazy/runner/gateway/gateway";
import { createMeter } from "@lazy/runner/gateway/meter";
import { modelRoutes } from "@lazy/runner/gateway/model-route";
import type { Script } from "@lazy/sample/scripted-model";
import { onTestFinished } from "vitest";
import { startModelServer } from "./model-server";

export const KEY = "sk-test-0123456789abcdef";
export const question = (more = {}) =>
  JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hi" }], ...more });

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}
export const serve = async (listener: RequestListener) =>
  `http://127.0.0.1:${await listen(createServer(listener))}`;

/** Calls the gateway as an agent would. Unlike `fetch`, this sends the path exactly as it is spelt. */
export async function agentOf(routes: Route[]) {
  const port = await listen(createTcpServer(createGateway(routes).serve));
  return async (path: string, body: string | Buffer = question(), headers = {}, method = "POST", signal?) => {
    const [answer] = await once(
      request({ host: "127.0.0.1", port, path, method, headers, signal }).end(body),
      "response",
    );
    return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
  };
}

export async function modelGateway(endpoint: string, more = {}) {
  const failures: Outcome[] = [];
  const meter = createMeter();
  const warnings: string[] = [];
  const protocol = more.protocol ?? "messages";
  const access = {
    kind: "connection",
    protocol,
    auth: usualAuth(protocol),
    endpoint,
    key: KEY,
    headers: {},
    ...more,
  };
  const gate = { before: async () => null, after: async () => {} };
  const told = { onFailure: (failure) => failures.push(failure), warn: (text) => warnings.push(text) };
  const call = await agentOf(modelRoutes(access, { ...more, meter, gate, ...told }));
  return { call, failures, warnings, meter };
}

export async function model(script: Script = () => ({ text: "Hello" })) {
  const server = await startModelServer({ key: KEY, script });
  onTestFinished(server.close);
  return server;
}
