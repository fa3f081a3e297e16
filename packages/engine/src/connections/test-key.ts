import { LazyError } from "@lazy/core/errors";
import type { Connection } from "@lazy/core/models/connection";
import { PROTOCOL_NAMES } from "@lazy/core/models/protocols";
import { kindOfJson, NO_REPLY, noReplyIn } from "@lazy/core/models/reply-form";
import { type Probe, type ProbeAnswer, sendProbe } from "./key-probes";

const WRONG_KEY = "sk-lazy-tests-that-a-wrong-key-is-refused";

/** `is_proven`: the endpoint took the key, and did not take a wrong one. */
export type KeyTest = { connection: Connection; is_proven: boolean };

type Fault = { kind: "no_route" | "refused" | "other"; text: string };

/** Some gateways refuse a key under another status than 401. */
const REFUSES_KEY =
  /authentication[ _](error|failed)|unauthori[sz]ed|(expired|invalid|incorrect|revoked)[ _](api[ _-]?)?(key|token)\b|\b(key|token) (is |has |has been )?(expired|invalid|not valid|revoked|blocked|disabled)/i;

const isRefused = ({ status, form, said }: ProbeAnswer) =>
  status === 401 ||
  status === 403 ||
  ((status >= 400 || kindOfJson(said) === "error") && form !== "page" && REFUSES_KEY.test(said));
const isAbsent = ({ status, said }: ProbeAnswer) =>
  status === 405 || (status === 404 && !/model/i.test(said));
const isGood = ({ status, form }: ProbeAnswer) => status < 300 && form === "json";

/** The endpoint went on to read the request. A failure shows nothing, nor does a 400 that even the list gets. */
const isPastKey = ({ status, said }: ProbeAnswer, list: ProbeAnswer) =>
  status < 500 && status !== 408 && !(status === 400 && list.status === 400 && said === list.said);

/** What is wrong, going by an answer at the path for replies. The endpoint's own text is never passed on. */
function faultIn(answer: ProbeAnswer, { protocol, key }: Connection): Fault | null {
  const { status, form } = answer;
  const api = `not as the ${protocol === "messages" ? "Anthropic" : "OpenAI"} API does`;
  if (form === "page" && status !== 401) {
    const text = `answered with a web page (status ${status}), ${api}. Give the API's address, not that of a website or a sign-in page`;
    return { kind: status === 404 || status === 405 ? "no_route" : "other", text };
  }
  if (isRefused(answer)) {
    const text = key
      ? `refused this key. Check that it is complete, still active and allowed to use ${PROTOCOL_NAMES[protocol]}, then enter it again`
      : "needs a key. Enter one";
    return { kind: "refused", text };
  }
  const noReply = status < 300 && noReplyIn(answer.said);
  if (noReply) {
    const text = `answered with ${NO_REPLY[noReply]} (status ${status}), so it is no model API. Check the endpoint`;
    return { kind: "no_route", text };
  }
  if (!isAbsent(answer) && (status >= 400 || status < 300)) return null;
  const text = `answered with status ${status}, ${api}. Check the endpoint`;
  return { kind: isAbsent(answer) ? "no_route" : "other", text };
}

function workspaceFault({ status, said }: ProbeAnswer, { headers }: Connection): Fault | null {
  if (status < 400 || !/anthropic-workspace-id/i.test(said)) return null;
  const text = headers["anthropic-workspace-id"]
    ? "refused the header anthropic-workspace-id. Check the workspace's id, and that the key may use it"
    : 'needs to know this key\'s workspace. Add the header "anthropic-workspace-id: wrkspc_…", with the id from the Claude Console';
  return { kind: "other", text };
}

/**
 * No one answer proves a key: a list of models may be public or closed to a good key, and a request may be
 * rejected before its key is read. So each probe is sent with a wrong key too, and the answers are compared.
 */
async function examine(connection: Connection): Promise<Fault | { is_proven: boolean }> {
  async function ask(probe: Probe) {
    const [answer, control] = await Promise.all([
      sendProbe(connection, probe),
      connection.key ? sendProbe({ ...connection, key: WRONG_KEY }, probe) : null,
    ]);
    return { answer, control: control ?? answer };
  }
  const [empty, models] = await Promise.all([ask("empty_request"), ask("list_models")]);
  const fault =
    workspaceFault(empty.answer, connection) ??
    workspaceFault(models.answer, connection) ??
    faultIn(empty.answer, connection);
  if (fault) return fault;
  if (isRefused(empty.control) && isPastKey(empty.answer, models.answer)) return { is_proven: true };
  if (isGood(models.answer) && models.control.status >= 400 && models.control.status < 429)
    return { is_proven: true };

  const whole = await ask("unknown_model");
  const late = (isRefused(whole.answer) || whole.answer.status < 300) && faultIn(whole.answer, connection);
  if (late) return late;
  const checksKeys = isRefused(whole.control);
  if (checksKeys && isPastKey(whole.answer, models.answer)) return { is_proven: true };
  // An endpoint that tells no key from another may take them all, or none.
  const hasNoList = [404, 405].includes(models.answer.status);
  if (!checksKeys && (isGood(models.answer) || (hasNoList && whole.answer.status < 429)))
    return { is_proven: false };
  const { status } = checksKeys || hasNoList ? whole.answer : models.answer;
  const text = `answered with status ${status}, so Lazy cannot tell that the key works. Check the key, the endpoint and any headers that it needs, or try again later`;
  return { kind: status < 429 ? "refused" : "other", text };
}

/** Finds the first of these ways to one endpoint that works, with requests that no provider charges for. */
export async function testKey(ways: Connection[]): Promise<KeyTest> {
  const faults: Fault[] = [];
  for (const connection of ways) {
    const found = await examine(connection);
    if ("is_proven" in found) return { connection, ...found };
    faults.push(found);
    if (found.kind === "other") break;
  }
  const fault = ["other", "refused", "no_route"].flatMap((kind) =>
    faults.filter((one) => one.kind === kind),
  )[0];
  throw new LazyError("key_rejected", `${ways[0]?.endpoint} ${fault?.text}. The key was not saved.`);
}
