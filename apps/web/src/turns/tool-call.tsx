import {
  FileText,
  Flag,
  LoaderCircle,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { Fold, Verbatim } from "./fold";
import type { ToolStep } from "./to-steps";

const ICONS = new Map<string, LucideIcon>([
  ["Bash", SquareTerminal],
  ["Read", FileText],
  ["Edit", Pencil],
  ["Write", Pencil],
  ["Grep", Search],
  ["Glob", Search],
  ["lazy_final", Flag],
]);

/** A call's arguments one by one, so that code in them reads as code and not as an escaped string. */
function Input({ input }: { input: string }) {
  let fields: [string, unknown][];
  try {
    fields = input.startsWith("{") ? Object.entries(JSON.parse(input)) : [["Input", input]];
  } catch {
    fields = [["Input", input]];
  }
  return fields.map(([name, value]) => (
    <Verbatim
      key={name}
      label={name}
      text={typeof value === "string" ? value : JSON.stringify(value, null, 2)}
    />
  ));
}

export function ToolCall({
  step: { call, result },
  running,
}: {
  step: ToolStep;
  running: boolean;
}): ReactNode {
  const name = call?.name.replace(/^mcp__lazy__/, "") ?? "Result";
  const Icon = ICONS.get(name) ?? Wrench;
  const line = (
    <>
      {running && !result ? (
        <LoaderCircle role="img" aria-label="Running" className="text-warn motion-safe:animate-spin" />
      ) : (
        <Icon className={result?.is_error ? "text-bad" : "text-faint"} />
      )}
      <span className="max-w-1/2 shrink-0 truncate font-medium">{name}</span>{" "}
      <code className="truncate text-faint text-xs">{call ? call.summary : "of an earlier call"}</code>
      {result?.is_error && <span className="shrink-0 text-bad text-xs">failed</span>}
    </>
  );
  return (
    <Fold line={line}>
      {call && <Input input={call.input} />}
      {result && (
        <Verbatim label={result.is_error ? "Error" : "Result"} text={result.output || "(no output)"} />
      )}
    </Fold>
  );
}
