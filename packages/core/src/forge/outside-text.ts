import { splitKeywords } from "../accept/closing-keywords";
import { harmless } from "../text/harmless";

const JOINER = "\u2060";

/** Without Unicode's tag characters, which a model reads and nothing displays. */
export function withoutInvisible(text: string): string {
  return harmless(text).replace(/[\u{E0000}-\u{E007F}]/gu, "");
}

/** Strips what the forge does not display, where someone could hide text that only the agent would read. */
export function visibleText(markdown: string): string {
  const text = withoutInvisible(markdown).replace(/<!--[\s\S]*?(-->|$)/g, "");
  // Removing one HTML comment can join the halves of another. The forge displays that one, so it is escaped.
  // Repeating the removal instead could take seconds.
  return text.replaceAll("<!--", `<${JOINER}!--`).trim();
}

/** Wraps the text in a code fence that nothing in the text can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** GitLab runs a line such as `/merge` in a comment or a description as a command of whoever sent the text. */
export function withoutQuickActions(markdown: string): string {
  return markdown.replace(/^[ \t]*\/(?=\r*[\p{L}\p{N}_-]+(?:\s|$))/gmu, `$&${JOINER}`);
}

/**
 * Escapes an agent's text for a forge.
 * It reads the same, but mentions nobody, closes no issue, runs no command and renders no HTML or image.
 */
export function inertText(markdown: string): string {
  const text = withoutQuickActions(splitKeywords(harmless(markdown), JOINER));
  return text.replace(/@(?=[\w.])|<(?=[a-z!/?])|!(?=\[)/gi, `$&${JOINER}`);
}

/** Whether the text mentions `@lazy`, outside quotations and code. */
export function addressesLazy(markdown: string): boolean {
  const own = visibleText(markdown)
    .replace(/^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1|(?![\s\S]))/gm, "")
    .replace(/`[^`\n]*`|^ *>.*$/gm, "");
  return /(^|[\s(])@lazy(?![\w/-])/i.test(own);
}
