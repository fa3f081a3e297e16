import { describeLines, type Lines } from "../changes/lines";
import { fenced } from "../forge/outside-text";
import { oneLine } from "../text/harmless";

type Remark = Lines & { path: string; side: string; commit: string; snippet: string; text: string };

/** A person's feedback, followed by their comments on lines. */
export function withLineComments(feedback: string, remarks: Remark[]): string {
  const blocks = remarks.map((remark) => {
    const version = remark.side === "old" ? "before your change" : `at ${remark.commit.slice(0, 7)}`;
    const place = `${oneLine(remark.path)}, ${describeLines(remark)} ${version}:`;
    return `${fenced(`${place}\n${remark.snippet}`)}\n\n${remark.text}`;
  });
  return [feedback, ...blocks].filter(Boolean).join("\n\n");
}
