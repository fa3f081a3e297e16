import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Destination, readDestination } from "@lazy/core/access/allowed-hosts";
import { messageOf } from "@lazy/core/errors";
import { dialProxy, tunnel } from "@lazy/network/dial";
import { type NetworkProblem, networkProblemIn, refusalIn } from "@lazy/network/problems";
import { loginHeaders, type ProxyServer, proxyFor, type Target } from "@lazy/network/proxies";
import {
  admit,
  explainRefusals,
  type ProxySettings,
  type Refusal,
  type Resolve,
  resolveByDns,
} from "./proxy-admit";

const CONNECT_MS = 30_000;
const MOST_REPORTED = 20;
const HOP_HEADERS = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;

export type ProxyOptions = {
  /** Called once for each refused `host:port`, for the first twenty. */
  onRefused(hostAndPort: string, refusal: Refusal): void;
  /** Called once for each of the first twenty ways in which the company's proxy fails. */
  onProblem?(text: string): void;
  /** The setting that a refusal names, if not `sandbox.allow_hosts`. */
  setting?: string;
  resolve?: Resolve;
};

/** The gateway's way to the hosts that a project allows. */
export type HostProxy = {
  /** Answers CONNECT. */
  tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void>;
  /** Answers a request for a whole `http://` URL. */
  forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void>;
};

/** `upstream` is the company's proxy, if the way leads through it. */
type Reached = { socket: Socket; target: Target; upstream: ProxyServer | null };
type Declined = { status: number; text: string };

async function dial({ host, port }: Destination, addresses: string[]): Promise<Socket> {
  // The name is not looked up again: it might lead elsewhere by now.
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_host, _options, done) => setImmediate(done, null, found);
  const socket = connect({ host, port, lookup, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
  const slow = setTimeout(() => socket.destroy(new Error("it did not answer")), CONNECT_MS);
  await once(
    socket.on("error", () => {}),
    "connect",
  ).finally(() => clearTimeout(slow));
  return socket;
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}

// Many clients show only the status line of a proxy's answer, so that carries the text too.
const statusText = ({ text }: Declined) => text.replace(/[^ -~]/g, " ");

export function createProxy(settings: ProxySettings, options: ProxyOptions): HostProxy {
  const reported = new Set<string>();

  const problems = new Set<string>();

  function declineFor({ forTenant: text }: NetworkProblem): Declined {
    if (!problems.has(text) && problems.size < MOST_REPORTED) {
      problems.add(text);
      options.onProblem?.(text);
    }
    // Never the upstream's 407, which would have a program ask for a login to this proxy.
    return { status: 502, text };
  }

  async function reach(authority: string, isTunnel: boolean): Promise<Reached | Declined> {
    const destination = readDestination(authority);
    if (!destination)
      return { status: 400, text: "Lazy's proxy takes CONNECT host:port, or an http:// URL." };
    try {
      const target = { ...destination, isSecure: isTunnel };
      // Some programs, such as Node's, ask for a tunnel to a plain HTTP server too.
      const upstream = proxyFor({ ...target, isSecure: isTunnel && target.port !== 80 });
      const admission = await admit(
        settings,
        destination,
        options.resolve ?? resolveByDns,
        upstream !== null,
      );
      if ("addresses" in admission) {
        if (!upstream) return { socket: await dial(destination, admission.addresses), target, upstream };
        const socket = await (isTunnel ? tunnel(upstream, target) : dialProxy(upstream));
        return { socket: Object.assign(socket, { allowHalfOpen: true }), target, upstream };
      }
      if (!reported.has(authority) && reported.size < MOST_REPORTED) {
        reported.add(authority);
        options.onRefused(authority, admission.refusal);
      }
      return { status: 403, text: explainRefusals([admission.refusal], options.setting) };
    } catch (error) {
      const problem = networkProblemIn(error);
      if (problem) return declineFor(problem);
      const why = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      return { status: 502, text: `Lazy's proxy could not reach ${authority}: ${why}.` };
    }
  }

  return {
    async tunnel(incoming, client, head) {
      const reached = await reach(incoming.url ?? "", true);
      if ("status" in reached) {
        const headers = `connection: close\r\ncontent-length: ${Buffer.byteLength(reached.text) + 1}`;
        client
          .resume()
          .end(`HTTP/1.1 ${reached.status} ${statusText(reached)}\r\n${headers}\r\n\r\n${reached.text}\n`);
        return;
      }
      const server = reached.socket;
      try {
        client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
        server.write(head);
        await Promise.all([pipeline(client, server), pipeline(server, client)]);
      } finally {
        server.destroy();
      }
    },

    async forward(incoming, outgoing) {
      const decline = (declined: Declined) => {
        incoming.resume();
        outgoing.writeHead(declined.status, statusText(declined), { "content-type": "text/plain" });
        outgoing.end(`${declined.text}\n`);
      };
      // A proxy may answer it itself, by echoing the request with its login.
      if (incoming.method === "TRACE")
        return decline({ status: 405, text: "Lazy's proxy does not pass TRACE on." });
      const url = URL.canParse(incoming.url ?? "") ? new URL(incoming.url ?? "") : null;
      const reached = await reach(
        url?.protocol === "http:" ? `${url.hostname}:${url.port || 80}` : "",
        false,
      );
      if ("status" in reached) return decline(reached);
      const { socket: server, target, upstream } = reached;
      if (!url || incoming.socket.destroyed) return void server.destroy();
      outgoing.on("close", () => server.destroy());
      const sent = request({
        createConnection: () => server,
        method: incoming.method,
        path: (upstream ? url.origin : "") + url.pathname + url.search,
        // Another Host could name another site at the same address.
        headers: { ...endToEnd(incoming.headers), host: url.host, ...(upstream && loginHeaders(upstream)) },
      });
      incoming.pipe(sent.on("error", () => {}));
      const answer = await once(sent, "response").then(
        ([answer]) => answer as IncomingMessage,
        (error) =>
          decline({ status: 502, text: `${url.host} gave Lazy's proxy no answer: ${messageOf(error)}.` }),
      );
      if (!answer) return;
      // The proxy's own page may quote the request, with the login in it.
      const refusal = upstream && refusalIn(upstream, target, answer.statusCode ?? 0, answer.headers);
      if (refusal) return decline(declineFor(refusal));
      await pipeline(answer, outgoing.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)));
    },
  };
}
