import { z } from "zod";
import { LIMITS } from "../limits";
import { RUNNERS } from "../settings/agents";
import type { Cause } from "../turns/causes";

/** As a task's runner, this value clears an earlier choice. */
export const INHERIT = "inherit";

const NAME_RULE = `use up to ${LIMITS.slugChars} characters: a-z, 0-9, dots and hyphens`;

export const runnerNameInput = z
  .string()
  .trim()
  .toLowerCase()
  .max(LIMITS.slugChars, NAME_RULE)
  .regex(/^[a-z0-9][a-z0-9.-]*$/, NAME_RULE);

export const connectorNameInput = runnerNameInput.refine(
  (name) => ![...RUNNERS, INHERIT].includes(name),
  "this word has a meaning of its own; choose another name",
);

/** A connector as one team sees it. Its owner may steer that team's tasks. */
export type ConnectorFacts = {
  id: string;
  name: string;
  ownerId: string;
  sandboxed: boolean;
  /** Its owner has opted in to this team's tasks. */
  isShared: boolean;
  isOnline: boolean;
};

/** A turn that is to run on a connector. */
export type ConnectorTurn = {
  /** The connector that its task was sent to, if one was named. */
  connectorId: string | null;
  /** Who sent its task to a connector. Null if its profile did. */
  senderId: string | null;
  /** Who started its task. */
  starterId: string | null;
  /** The person behind this turn. Null for a comment, a check, a new child, or a token for one team or project. */
  askerId: string | null;
};

/** Which turns may a connector take? */
export function mayTake(connector: ConnectorFacts, turn: ConnectorTurn): boolean {
  const { id, ownerId, isShared, sandboxed } = connector;
  if (turn.connectorId !== null && turn.connectorId !== id) return false;
  const isOwnersOwn = turn.askerId === ownerId && (turn.senderId ?? ownerId) === ownerId;
  return (isShared || turn.starterId === ownerId) && (sandboxed || isOwnersOwn);
}

/** A recovery, or a review that the settings call for, counts as asked for by whoever asked for the work. */
export function carriesOn(cause: Cause): boolean {
  return cause === "crash" || cause === "resume" || cause === "auto_review" || cause === "auto_fix";
}

const ELSEWHERE = "or stop the task and resume it with the runner `hosted`.";

/** Why no connector will take this turn now; null if one will. */
export function whyNoConnector(connectors: ConnectorFacts[], turn: ConnectorTurn): string | null {
  const fitting = connectors.filter((connector) => mayTake(connector, turn));
  if (fitting.some(({ isOnline }) => isOnline)) return null;
  if (fitting.length) {
    const names = [...new Set(fitting.map(({ name }) => name))].slice(0, 5).join(" or ");
    return `The turn waits for the connector ${names}, which is offline. Run \`lazy connect\` there, ${ELSEWHERE}`;
  }
  if (connectors.some((connector) => mayTake({ ...connector, sandboxed: true }, turn)))
    return `The turn waits for a connector, because one with no sandbox takes only its owner's own turns, and none from a token for one team or project. Connect with a sandbox, ${ELSEWHERE}`;
  return `The turn waits for a connector, and there is none that may take it. Whoever started the task can run \`lazy connect\`, ${ELSEWHERE}`;
}

export type ConnectorView = {
  id: string;
  name: string;
  owner: string;
  sandboxed: boolean;
  /** The teams whose other members' tasks it takes too. */
  shared_with: string[];
  online: boolean;
  /** Why its sandbox does not launch. */
  problem: string | null;
  last_seen_at: string;
  /** The tasks that it is running, as `team/project` and code. */
  running: { project: string; code: string }[];
};
