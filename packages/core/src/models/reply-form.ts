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
