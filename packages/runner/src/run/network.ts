import { randomUUID } from "node:crypto";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import type { Mask } from "@lazy/core/text/mask";
import type { ModelUsage } from "@lazy/core/turns/usage";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import type { RunnerContext } from "../context";
import { codexHookRoute } from "../gateway/codex-hook-route";
import { type DirectModel, directModel } from "../gateway/direct-model";
import { createGateway, GATEWAY_PORT, type Route } from "../gateway/gateway";
import { maskJson } from "../gateway/mask-json";
import { type McpRoute, mcpRoute, type ToolCallHooks } from "../gateway/mcp-route";
import { createMeter } from "../gateway/meter";
import { modelRoutes } from "../gateway/model-route";
import { createProxy } from "../gateway/proxy";
import { proxyEnvironment } from "../gateway/proxy-environment";
import { createSpendGate } from "../gateway/spend-gate";
import type { TurnServer } from "../mcp/project-server";
import { serverRoutes } from "../mcp/server-route";

export type Traffic = { usage: ModelUsage[]; refused_hosts: string[] };

type StepHooks = ToolCallHooks & { takeNotes(): Promise<string | null> };

/** What a run's sandbox can reach: the model, Lazy's tools and the allowed hosts. */
export type Network = {
  /** Returns the box's sandbox, connected to the gateway. A relaunched sandbox is connected again. */
  open(box: Box): Promise<Sandbox>;
  /** These tell programs where the proxy is. */
  variables: Record<string, string>;
  traffic(): Traffic;
  /** For a host that a sandbox which works for this run was refused. */
  noteRefused(host: string): void;
  /** Tool calls go through these hooks until the returned function is called, which cuts the agent's calls off. */
  serveStep(hooks: StepHooks): () => void;
  /** Serves the project's MCP servers, once they have started. */
  offer(servers: TurnServer[]): void;
  answerTo: McpRoute["answerTo"];
  direct: DirectModel;
  close(): void;
};

const BETWEEN_STEPS: StepHooks = {
  keyOf: () => randomUUID(),
  before: async () => {},
  onWait: () => () => {},
  upload: () => Promise.reject(new LazyError("forbidden", "Only an agent's step can attach a file.")),
  after: async () => null,
  takeNotes: async () => null,
};

export function createNetwork(
  context: RunnerContext,
  assignment: Assignment,
  mask: Mask,
  events: { onModelFailure(outcome: Outcome): void; warn(text: string): void },
): Network {
  let step = BETWEEN_STEPS;
  const meter = createMeter();
  const refused: string[] = [];
  function noteRefused(host: string): void {
    if (refused.includes(mask.text(host)) || refused.length >= LIMITS.refusedHostsListed) return;
    refused.push(mask.text(host));
    events.warn(
      `The sandbox was refused a connection to ${host}. To allow it, add it to sandbox.allow_hosts.`,
    );
  }
  const proxy = createProxy(assignment.sandbox, {
    onRefused: noteRefused,
    onProblem: (text) => events.warn(mask.text(text)),
  });
  const gate = createSpendGate(context, assignment.lease, meter);
  const allowsWebSearch = assignment.sandbox.allow_web_search;
  const model = { meter, gate, allowsWebSearch, onFailure: events.onModelFailure, warn: events.warn };
  const closed = new AbortController();
  const isTurn = assignment.kind === "turn";
  const tools = mcpRoute(context, isTurn ? assignment.turn_token : "", {
    keyOf: (request) => step.keyOf(request),
    before: () => step.before(),
    onWait: (call) => step.onWait(call),
    upload: (file) => step.upload(file),
    after: () => step.after(),
  });
  const routes = isTurn ? [...modelRoutes(assignment.model, model), tools] : [];
  let offered: TurnServer[] = [];
  if (isTurn) routes.push(...serverRoutes(assignment.mcp_servers, () => offered));
  if (isTurn && assignment.agent.harness === "codex") routes.push(codexHookRoute(() => step.takeNotes()));
  // A model that never reads a secret cannot repeat it, in a commit or in any other form.
  const masked = (route: Route): Route => ({
    ...route,
    answer: (request) =>
      route.answer({ ...request, body: maskJson(mask, request.body), unmasked: request.body }),
  });
  const gateway = createGateway(routes.map(masked), proxy);
  const connected = new WeakMap<Sandbox, Promise<unknown>>();

  return {
    async open(box) {
      const sandbox = await box.sandbox();
      if (!connected.has(sandbox)) connected.set(sandbox, sandbox.relay(GATEWAY_PORT, gateway.serve));
      await connected.get(sandbox);
      return sandbox;
    },
    variables: proxyEnvironment(Object.keys(assignment.automation.services)),
    traffic: () => ({ usage: meter.total(), refused_hosts: [...refused] }),
    noteRefused,
    serveStep(hooks) {
      step = hooks;
      if (isTurn && assignment.model.kind !== "none") gate.prepare();
      return () => {
        step = BETWEEN_STEPS;
        gateway.hangUp();
      };
    },
    offer(servers) {
      offered = servers;
    },
    answerTo: tools.answerTo,
    direct: directModel(model, closed.signal),
    close() {
      closed.abort();
      gateway.hangUp();
    },
  };
}
