import { clip } from "../text/harmless";

const BODY_CHARS = 16_000;

/** Each turn's report tells only what that turn changed, so the body needs them all. */
export function acceptMessage(task: { code: string; goal: string; reports: string[] }): string {
  const reports = [...new Set(task.reports.map((report) => report.trim()).filter(Boolean))];
  const body = clip(reports.join("\n\n"), BODY_CHARS)
    // Git reads no trailer past a "---" line, and an agent's text must not pass for Lazy's trailer.
    .replace(/^(?=---(\s|$)|Lazy-Task\s*:)/gim, " ");
  return `${[task.goal, body, `Lazy-Task: ${task.code}`].filter(Boolean).join("\n\n")}\n`;
}
