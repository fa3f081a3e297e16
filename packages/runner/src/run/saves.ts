import { isLazyError } from "@lazy/core/errors";
import { oversizedNotice } from "@lazy/core/prompts/worktree-prompts";
import type { WorktreeFacts } from "@lazy/core/runner/checkout";
import type { Step } from "@lazy/core/runner/protocol";
import { allDone } from "../all-done";
import type { Answered } from "../harnesses/harness";
import { createMutex } from "../mutex";
import { type CatchingUp, catchUp } from "../worktree/catch-up";
import { saveKey } from "../worktree/folder";
import { removeStaleLocks } from "../worktree/init-repository";
import { examine, inspect, readTips } from "../worktree/inspect";
import { leftoversOf } from "../worktree/leftovers";
import { pruneObjects } from "../worktree/prune-objects";
import { isOnBranch, returnToBranch } from "../worktree/return-to-branch";
import { hideFromAgent } from "../worktree/setup-changes";
import { saveStash, settleStash } from "../worktree/stash";
import { rescueStrays, settleStrays } from "../worktree/strays";
import type { Worktree } from "../worktree/worktree";
import { type Archive, conversationHolds, createArchiver, restoreConversation } from "./conversation";
import type { TurnRun } from "./run";

/** Live notes that the model has answered. The harness's files hold all that once they hold each of `marks`. */
type ReadNotes = { ids: string[]; marks: string[] };

/** Keeps the server's copy of the worktree and the conversation up to date. Calls run one at a time. */
export type Saves = {
  /** Puts the saved conversation in place, and gives its id. Null means that a new one begins. */
  beforeStep(step: Step): Promise<string | null>;
  noteAnswer(answered: Answered): void;
  noteRead(notes: ReadNotes): void;
  save(): Promise<void>;
  saveIfHeadMoved(): Promise<void>;
  /** Follows a branch that has moved. Gives words for the agent if it must do something itself. */
  catchUp(told?: Step["branch"]): Promise<string | null>;
  /** Only once the agent is gone. */
  afterStep(completed: boolean): Promise<void>;
  /** Saves what a command that runs after the agent does to the worktree. */
  afterRunning(command: () => Promise<void>): Promise<void>;
};

/** In a read-only turn, `frozen` is what the server has of the worktree, and only the conversation is saved. */
export function createSaves(run: TurnRun, worktree: Worktree, frozen: WorktreeFacts | null): Saves {
  const { assignment, transcript, signal, onError } = run;
  const folder = run.harness.conversationFolder;
  const { box, checkpoint, context } = worktree;
  const { server, repeat } = context;
  const { lease, branch } = assignment;
  const mutex = createMutex();
  const serially = <T>(work: () => Promise<T>) => mutex("saves", work);
  const warn = (text: string) => transcript.notice("warning", text);
  async function readPosition(): Promise<string> {
    if (frozen) return "";
    const tips = await readTips(worktree);
    return [tips.get("HEAD"), tips.get(`refs/heads/${branch.name}`)].join();
  }

  const sent = {
    key: saveKey({ head: assignment.branch.head, loose: assignment.loose }),
    facts: null as WorktreeFacts | null,
    conversation: assignment.conversation,
    heardStep: null as number | null,
    // Starts at the checkout's position, so that the first poll does not save an unchanged worktree.
    position: frozen ? "" : [branch.head, branch.head].join(),
    serial: 0,
  };
  const archive = folder && createArchiver(box, folder, run.mask);
  const toldOf = new Set(worktree.state().stashed);
  const named = new Set<string>();
  let hadLooseFiles = assignment.loose !== null;
  let step = { index: 0, answered: null as Answered | null, completed: false };
  const readNotes = new Set<ReadNotes>();

  /** Until the model has answered, the harness's files hold a prompt that the next turn will send again. */
  async function readConversation(): Promise<
    (Archive & { id: string; base: string | null; notes: ReadNotes[] }) | null
  > {
    const { answered, completed } = step;
    if (!folder || !archive || !answered) return null;
    if (!completed && !(await conversationHolds(box, folder, answered.mark))) return null;
    const notes: ReadNotes[] = [];
    for (const read of [...readNotes]) {
      const held = await Promise.all(read.marks.map((mark) => conversationHolds(box, folder, mark)));
      if (held.every(Boolean)) notes.push(read);
    }
    const { digest, pieces = [] } = sent.conversation ?? {};
    const base = (pieces.length > 0 && digest) || null;
    return { id: answered.conversationId, base, notes, ...(await archive(pieces)) };
  }

  async function send(facts: WorktreeFacts, conversation: Awaited<ReturnType<typeof readConversation>>) {
    const key = saveKey(facts);
    const heard_step = conversation || step.completed ? step.index : sent.heardStep;
    const changed = conversation && conversation.digest !== sent.conversation?.digest ? conversation : null;
    const notes = conversation?.notes ?? [];
    if (key === sent.key && heard_step === sent.heardStep && !changed && notes.length === 0) return;

    const save = {
      lease,
      serial: ++sent.serial,
      worktree: {
        ...facts,
        loose: facts.loose && { ...run.mask.deep(facts.loose), commit: facts.loose.commit },
      },
      heard_step,
      ...(notes.length > 0 && { heard_notes: notes.flatMap(({ ids }) => ids) }),
      ...(changed && { conversation: { id: changed.id, base: changed.base, parts: changed.parts } }),
    };
    const call = async (pack?: Buffer) => {
      if (!frozen) await worktree.remember({ continues: [...new Set([...worktree.state().continues, key])] });
      await repeat(() => server.save({ ...save, pack: pack?.toString("base64") }));
    };
    await (frozen ? call() : checkpoint.sendWithSave(facts, call));
    Object.assign(sent, { key, facts, heardStep: heard_step });
    for (const read of notes) readNotes.delete(read);
    if (changed) sent.conversation = { id: changed.id, digest: changed.digest, pieces: changed.pieces };
    if (!frozen) await worktree.remember({ continues: [key], kept: key });
  }

  async function readAll(isAgentGone: boolean) {
    const readFacts = async () => frozen ?? inspect(worktree);
    if (isAgentGone) return allDone([readPosition(), readConversation(), readFacts()]);
    // The conversation before the files, so that it never tells of work that they lack.
    return [await readPosition(), await readConversation(), await readFacts()] as const;
  }

  async function save({ isAgentGone = false } = {}): Promise<WorktreeFacts & { digest: string | null }> {
    const [position, conversation, facts] = await readAll(isAgentGone);
    hadLooseFiles ||= facts.loose !== null;
    const oversized = facts.loose?.extras?.oversized?.filter((path) => !named.has(path)) ?? [];
    if (oversized.length) warn(oversizedNotice(oversized));
    for (const path of oversized) named.add(path);
    // Files that were loose at the last save may now be only in the stash.
    if (!frozen) await saveStash(worktree);
    try {
      await send(facts, conversation);
    } catch (error) {
      if (isLazyError(error, "not_found") && conversation?.base) {
        // The server lacks the pieces that this one builds on, so all are sent.
        sent.conversation = { id: conversation.id, digest: "", pieces: [] };
        return save({ isAgentGone });
      }
      // Loose files that cannot be sent must not hold the commits back.
      if (facts.loose && (sent.facts || !assignment.loose))
        await send({ head: facts.head, loose: sent.facts?.loose ?? null }, conversation);
      throw error;
    }
    sent.position = position;
    return { ...facts, digest: conversation?.digest ?? null };
  }

  async function settle(): Promise<void> {
    if (frozen) return worktree.remember({ conversation: (await save()).digest });
    const [isOnIt] = await allDone([isOnBranch(worktree), removeStaleLocks(worktree)]);
    if (!isOnIt && (await returnToBranch(worktree, { save, signal })))
      warn(
        "The agent ended off the task's branch, with commits that conflict with it. Lazy has begun to merge the two.",
      );
    const { head, loose, digest } = await save({ isAgentGone: true });
    if (await rescueStrays(worktree, head))
      warn("The agent left commits off the task's branch. They are kept, and the next turn is offered them.");
    await settleStrays(worktree);
    const stash = await settleStash(worktree);
    if (stash.some((entry) => !toldOf.has(entry)))
      warn("The agent left work in the stash. It is kept there, and does not land with the task.");
    for (const entry of stash) toldOf.add(entry);
    if (leftoversOf(worktree).changed.length)
      await hideFromAgent(worktree, (await examine(worktree)).snapshot.bySetup);
    await worktree.remember({ clean: true, conversation: digest });
    if (hadLooseFiles) await pruneObjects(worktree, loose?.commit).catch(onError);
  }

  const catchingUp: CatchingUp = {
    save,
    isSaved: (facts) => saveKey(facts) === sent.key,
    noteSaved(facts) {
      const key = saveKey(facts);
      Object.assign(sent, { key, facts, position: [facts.head, facts.head].join() });
      return worktree.remember({ continues: [key], kept: key });
    },
    mirrored: { head: branch.head, floor: branch.floor, targetHead: worktree.targetTip },
    lastHeld: { stamp: null },
    begun: new Set(),
    signal,
    onError,
    warn,
  };

  return {
    beforeStep: ({ index, fresh_conversation }) =>
      serially(async () => {
        step = { index, answered: null, completed: false };
        readNotes.clear();
        const resumed = fresh_conversation ? null : sent.conversation;
        const local = worktree.state().conversation;
        await worktree.remember({ conversation: null, ...(!frozen && { clean: false }) });
        if (folder && resumed?.digest !== local) {
          const saved = resumed && (await repeat(() => server.conversation(lease)));
          await restoreConversation(box, folder, saved && Buffer.from(saved.archive, "base64"));
        }
        return resumed?.id ?? null;
      }),
    noteAnswer(answered) {
      step.answered ??= answered;
    },
    noteRead: (notes) => void readNotes.add(notes),
    save: () => serially(async () => void (await save())),
    saveIfHeadMoved: () =>
      serially(async () => {
        if ((await readPosition()) !== sent.position) await save();
      }),
    catchUp: (told) =>
      serially(async () => (frozen || signal.aborted ? null : catchUp(worktree, { ...catchingUp, told }))),
    afterStep: (completed) =>
      serially(() => {
        step.completed = completed;
        return settle();
      }),
    afterRunning: (command) =>
      serially(async () => {
        await worktree.remember({ clean: false });
        await command();
        await settle();
      }),
  };
}
