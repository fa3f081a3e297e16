import type { DraftKind } from "@lazy/core/tasks/views";
import type { Command } from "commander";
import { Failure, failureOf, invalid } from "../failure";
import type { WordsOptions } from "../options";
import { openSession, type Session, type TaskName } from "../session";
import { writeInEditor } from "./editor";
import { keepingText } from "./keep-text";
import { readText, readTextOrNothing } from "./read-text";

/** From -m, -f, a pipe or, on a terminal, the editor. */
export async function readWords(what: string, { message, file }: WordsOptions): Promise<string> {
  if (message !== undefined) return message;
  if (file !== undefined) return readText(file);
  return process.stdin.isTTY ? writeInEditor(what) : readTextOrNothing("-");
}

function noWords(what: string): Failure {
  return invalid(`There is no ${what} to send. Give it with -m TEXT or -f FILE, or pipe it in.`);
}

/** Reads a person's words and sends them. They are never lost, wherever that fails. */
export async function sendWords<Sent>(
  command: Command,
  what: string,
  send: (session: Session, text: string) => Promise<Sent>,
): Promise<Sent> {
  const text = await readWords(what, command.opts());
  if (!text.trim()) throw noWords(what);
  return keepingText(what, text, () => send(openSession(command), text));
}

const DRAFTED = { work: "feedback", ask: "question" };

/** The same for words that begin a turn, which the server keeps as a draft if it refuses them. */
export async function sendTurnWords<Sent>(
  command: Command,
  { code, kind }: { code: string; kind: DraftKind },
  send: (session: Session, name: TaskName & { draft_id?: string }, text: string) => Promise<Sent>,
): Promise<Sent> {
  const what = DRAFTED[kind];
  const typed = command.opts().draft ? undefined : await readWords(what, command.opts());
  return keepingText(what, typed, async () => {
    const session = openSession(command);
    const name = await session.task(code);
    if (typed?.trim()) return send(session, name, typed);
    const task = await session.api.tasks.show.query(name);
    if (typed !== undefined) {
      const mayWait =
        task.comments.some((note) => note.delivered_in_turn === null) || task.reviews.length > 0;
      if (kind === "work" && mayWait) return send(session, name, "");
      throw noWords(what);
    }
    const draft = task.drafts.findLast((kept) => kept.kind === kind);
    if (draft) return send(session, { ...name, draft_id: draft.id }, draft.text);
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
