import { LIMITS } from "@lazy/core/limits";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import type { Change } from "../kernel/change";
import { topics } from "../kernel/topics";

const FULL = "[The check's output has reached its limit. Only its end is kept from here.]\n";

/** The last lines that fit, or the end of one that does not. */
function tailOf(text: string): string {
  if (text.length <= LIMITS.checkTailChars) return text;
  const end = text.slice(-LIMITS.checkTailChars);
  return end.replace(/^.{0,1000}\n/, "").replace(/^[\uDC00-\uDFFF]/, "");
}

/** Lazy's own words go in brackets, on lines of their own. Needs the lock on the check's run. */
export async function addCheckOutput(change: Change, id: string, events: TranscriptEvent[]): Promise<void> {
  const { tx } = change;
  const select = { tail: true, outputSeq: true, outputChars: true };
  const { tail, outputSeq, outputChars } = await tx.check.findUniqueOrThrow({ where: { id }, select });
  let isInLine = tail !== "" && !tail.endsWith("\n");
  const onItsLine = (line: string) => (isInLine ? `\n${line}` : line);
  let text = "";
  for (const event of events) {
    const piece =
      event.type === "notice" ? onItsLine(`[${event.text}]\n`) : event.type === "output" ? event.text : "";
    if (piece) isInLine = !piece.endsWith("\n");
    text += piece;
  }
  if (!text) return;
  const chars = outputChars + text.length;
  const hasRoom = outputChars <= LIMITS.checkOutputChars;
  const kept = chars > LIMITS.checkOutputChars ? text + onItsLine(FULL) : text;
  if (hasRoom) await tx.checkOutput.createMany({ data: { checkId: id, seq: outputSeq + 1, text: kept } });
  await tx.check.update({
    where: { id },
    data: { tail: tailOf(tail + text), ...(hasRoom && { outputSeq: outputSeq + 1, outputChars: chars }) },
    select: { id: true },
  });
  change.signal(topics.run(id));
}

/** All but a task's latest checks keep only the end of their output. */
export async function dropOldOutput({ tx }: Change, taskId: string): Promise<void> {
  const old = await tx.check.findMany({
    where: { taskId, outputSeq: { gt: 0 } },
    orderBy: { serial: "desc" },
    skip: LIMITS.checksWithOutput - 1,
    select: { id: true },
  });
  const ids = old.map(({ id }) => id);
  if (!ids.length) return;
  await tx.checkOutput.deleteMany({ where: { checkId: { in: ids } } });
  await tx.check.updateMany({ where: { id: { in: ids } }, data: { outputSeq: 0 } });
}
