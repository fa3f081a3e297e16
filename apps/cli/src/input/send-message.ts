import { isFailing } from "@lazy/core/evidence/checks";
import type { DraftKind } from "@lazy/core/tasks/views";
import type { Command } from "commander";
import { Failure, failureOf, invalid } from "../failure";
import type { AttachOptions, MessageOptions } from "../options";
import { openSession, type Session, type TaskName } from "../session";
import { writeInEditor } from "./editor";
import { keepingText } from "./keep-text";
import { readText, readTextOrNothing } from "./read-text";
import { uploadFiles } from "./upload-files";

/** Reads a message from -m, -f, a pipe or, on a terminal, the editor. */
export async function readMessage(what: string, { message, file }: MessageOptions): Promise<string> {
  if (message !== undefined) return message;
  if (file !== undefined) return readText(file);
  return process.stdin.isTTY ? writeInEditor(what) : readTextOrNothing("-");
}

function noMessage(what: string): Failure {
  return invalid(`There is no ${what} to send. Give it with -m TEXT or -f FILE, or pipe it in.`);
}

/** Reads a person's message and sends it. The text is kept whichever step fails. */
export async function sendMessage<Sent>(
  command: Command,
  what: string,
  send: (session: Session, text: string) => Promise<Sent>,
): Promise<Sent> {
  const text = await readMessage(what, command.opts());
  if (!text.trim() && !command.opts().attach) throw noMessage(what);
  return keepingText(what, text, () => send(openSession(command), text));
}

const DRAFTED = { work: "feedback", plan: "correction", ask: "question" };

/** Like `sendMessage`, for a message that starts a turn. If the server refuses the turn, it keeps a draft. */
export async function sendTurnMessage<Sent>(
  command: Command,
  { code, kind }: { code: string; kind: DraftKind },
  send: (
    session: Session,
    name: TaskName & { draft_id?: string; attachments?: string[]; plan?: boolean },
    text: string,
  ) => Promise<Sent>,
): Promise<Sent> {
  const what = DRAFTED[kind];
  const typed = command.opts().draft ? undefined : await readMessage(what, command.opts());
  return keepingText(what, typed, async () => {
    const session = openSession(command);
    const name = await session.task(code);
    const { attach } = command.opts<AttachOptions>();
    const upload = () => uploadFiles(session, attach);
    if (typed !== undefined && (typed.trim() || (attach && kind !== "ask")))
      return send(session, { ...name, attachments: await upload() }, typed);
    const task = await session.api.tasks.show.query(name);
    if (typed !== undefined) {
      const mayWait =
        task.comments.some((note) => note.delivered_in_turn === null) ||
        task.reviews.length > 0 ||
        isFailing(task.check);
      const mayApprove = kind === "work" && task.planning;
      if (mayApprove || (kind !== "ask" && mayWait)) return send(session, name, "");
      throw noMessage(what);
    }
    const draft = task.drafts.findLast((kept) => (kept.kind === "ask") === (kind === "ask"));
    if (draft) {
      const attachments = [...draft.attachments.map(({ id }) => id), ...((await upload()) ?? [])];
      const correction = draft.kind === "plan" && task.planning && { plan: true };
      return send(session, { ...name, draft_id: draft.id, attachments, ...correction }, draft.text);
    }
    throw new Failure({
      code: "not_found",
      message: `You have no draft on ${code}. Give the ${what} with -m or -f.`,
    });
  }).catch((error: unknown) => {
    const failure = failureOf(error);
    throw failure.body.draft_id
      ? failure.adding(`Send it later with \`lazy ${command.name()} ${code} --draft\`.`)
      : failure;
  });
}
