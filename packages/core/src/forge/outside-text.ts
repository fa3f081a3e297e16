import { harmless } from "../text/harmless";

const JOINER = "\u2060";

/** Without what a reader on the forge does not see, where words could be hidden from all but the agent. */
export function visibleText(markdown: string): string {
  const text = harmless(markdown)
    .replace(/[\u{E0000}-\u{E007F}]/gu, "")
    .replace(/<!--[\s\S]*?(-->|$)/g, "");
  // Taking one out can join the halves of another, which the forge shows. A pass for each would take seconds.
  return text.replaceAll("<!--", `<${JOINER}!--`).trim();
}

/** In a fence that nothing in the text can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** An agent's words for a forge. They read the same, but notify nobody, close no issue, and hold no HTML or image. */
export function inertText(markdown: string): string {
  return harmless(markdown)
    .replace(/@(?=\w)|<(?=[a-z!/?])|!(?=\[)/gi, `$&${JOINER}`)
    .replace(/\b(clos|fi|resolv)(?=(e[sd]?|x|xe[sd]):?\s*(\S*#\d|GH-\d|https?:))/gi, `$&${JOINER}`);
}

/** Whether it speaks to Lazy. A quotation or a piece of code does not. */
export function addressesLazy(markdown: string): boolean {
  const own = visibleText(markdown)
    .replace(/^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1|(?![\s\S]))/gm, "")
    .replace(/`[^`\n]*`|^ *>.*$/gm, "");
  return /(^|[\s(])@lazy(?![\w/-])/i.test(own);
}
