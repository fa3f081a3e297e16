import { z } from "zod";
import { parseJson } from "../text/parse-json";

export type ReplyForm = "json" | "stream" | "page" | "text" | "empty";

/** This many characters after any white space tell the forms apart. */
export const FORM_CHARS = "event:".length;

/** What a body is, by its start. An endpoint's Content-Type may be missing or wrong. */
export function formOf(start: string): ReplyForm {
  const text = start.trimStart();
  if (/^[{[]/.test(text)) return "json";
  if (/^(data|event|id|retry)?:/.test(text)) return "stream";
  if (text.startsWith("<")) return "page";
  return text ? "text" : "empty";
}

const said = z.unknown().refine(Boolean);
const list = z.array(z.unknown());
const errorShape = z.union([
  z.object({ error: said }),
  z.object({ response: z.object({ error: said }) }),
  z.object({ type: z.literal("error") }),
  z.object({ object: z.literal("error") }),
]);
const replyShape = z.union([
  z.object({ content: list }),
  z.object({ output: list }),
  z.object({ choices: list }),
  z.object({ usage: z.object({}) }),
]);

/** What a whole body or an event's data is, in any protocol. Null if it is no JSON object or list. */
export function kindOfJson(json: string): "error" | "reply" | "other" | null {
  const value = parseJson(json.trimStart());
  if (typeof value !== "object" || value === null) return null;
  if (errorShape.safeParse(value).success) return "error";
  return replyShape.safeParse(value).success ? "reply" : "other";
}

/** Words for a body that came where a model's reply was due. */
export const NO_REPLY = {
  page: "a web page (HTML)",
  text: "plain text",
  empty: "an empty body",
  json: "JSON that is no reply of a model",
} as const;

export type NoReply = keyof typeof NO_REPLY;

/** A stream, a reply and an error are a model API's. Only JSON needs to be whole for this. */
export function noReplyIn(body: string): NoReply | null {
  const form = formOf(body);
  if (form !== "json") return form === "stream" ? null : form;
  const kind = kindOfJson(body);
  return kind === "reply" || kind === "error" ? null : form;
}
