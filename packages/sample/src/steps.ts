import type { Answer, ToolCall, ToolResult } from "./script";

/** A step that `mayFail` is one whose failure the script deals with itself. */
type Step = Answer & { mayFail?: boolean };
export type Work<Returned = string> = Generator<Step, Returned, ToolResult>;

export const step = (text: string, name: string, input: ToolCall["input"]): Step => ({
  text,
  calls: [{ name, input }],
});
export const read = (text: string, file_path: string): Step => step(text, "Read", { file_path });
export const edit = (text: string, file_path: string, old_string: string, new_string: string): Step =>
  step(text, "Edit", { file_path, old_string, new_string });
export const bash = (text: string, description: string, command: string): Step =>
  step(text, "Bash", { command, description });
export const tool = (name: string, input: ToolCall["input"]): Step =>
  step("", `mcp__lazy__lazy_${name}`, input);

/** Ends the work at its first failed step, so that no report claims what did not happen. */
export function* untilFailure(work: Work): Work {
  let next = work.next();
  while (!next.done) {
    const { mayFail, ...answer } = next.value;
    const result = yield answer;
    if (result.is_error && !mayFail) {
      const output = result.output.slice(0, 2000).replace(/^/gm, "    ");
      return `I am a scripted model, and cannot go on after this step failed:\n\n${output}`;
    }
    next = work.next(result);
  }
  return next.value;
}
