import { describeBlame } from "../evidence/blame";
import { type CheckView, describeCheck, isFailing } from "../evidence/checks";
import { fileRemarks } from "../evidence/files";
import { describeFlag } from "../evidence/flags";
import type { Evidence } from "../evidence/views";
import { clip, oneLine } from "../text/harmless";
import { plural } from "../text/plural";
import { inertText } from "./outside-text";

const FILES_LISTED = 20;
const LINE_CHARS = 600;

/** An agent's words, which can make no link, emphasis or code of their own. */
const plain = (text: string): string =>
  inertText(clip(oneLine(text), LINE_CHARS).replace(/[\\`*_[\]~]/g, "\\$&"));

const listed = (title: string, lines: string[]): string[] =>
  lines.length ? [`**${title}**\n${lines.map((line) => `- ${line}`).join("\n")}`] : [];

/** Its output stays in Lazy, since it is not for everyone who can see the repository. */
function checkLine(check: CheckView | null, hasCheck: boolean): string {
  if (!check) return `**Check:** ${hasCheck ? "not run yet" : "the project has none, so Lazy ran no tests"}.`;
  const { head, target, stacked_with, blame } = check;
  const stack = stacked_with.length ? `, in a stack with ${plural(stacked_with.length, "other task")}` : "";
  const cause = blame && isFailing(check) ? ` ${plain(describeBlame(blame, target))}` : "";
  return `**Check:** ${describeCheck(check).replace(/^is /, "")} (${head.slice(0, 7)}${stack}).${cause}`;
}

/** A task's evidence, as the paragraphs of a comment. */
export function evidenceText({
  check,
  check_command,
  flags,
  files,
}: Omit<Evidence, "walkthrough">): string[] {
  const links = files.slice(0, FILES_LISTED).map((file) => {
    const remarks = fileRemarks(file).map((remark) => ` (${remark})`);
    const address = file.page.replaceAll("*", "%2A");
    return `[${plain(file.name)}](${address}): ${plain(file.caption)}${remarks.join("")}`;
  });
  return [
    checkLine(check, check_command !== null),
    ...listed(
      "Flags",
      flags.map((flag) => plain(describeFlag(flag))),
    ),
    ...listed("Attached by agents", [
      ...links,
      ...(files.length > FILES_LISTED ? [`and ${files.length - FILES_LISTED} more`] : []),
    ]),
  ];
}
