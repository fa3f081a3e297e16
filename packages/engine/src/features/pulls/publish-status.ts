import { UNSYNCED } from "@lazy/core/accept/origin-reasons";
import type { ForgeComment, Gate } from "@lazy/core/forge/facts";
import { gateDigest, gateStateOn } from "@lazy/core/forge/gate-digest";
import { pullUnpushed } from "@lazy/core/forge/merge-reasons";
import {
  bodySection,
  gateOf,
  hasSection,
  type PullStatus,
  statusComment,
  withSection,
} from "@lazy/core/forge/pull-text";
import { isFinished, isParked } from "@lazy/core/tasks/statuses";
import type { BudgetKey } from "@lazy/core/turns/budgets";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { evidenceFiles } from "../../branches/evidence-files";
import { storedFlags } from "../../branches/task-flags";
import { unlessRefused } from "../../connections/open-forge";
import { settingsOf } from "../../kernel/settings-of";
import { transact } from "../../kernel/transact";
import { readCheckView } from "../../runs/shown-checks";
import { evaluateAsLastSeen } from "../accept/evaluate-accept";
import { publicWords } from "../accept/squash-commit";
import { issuesAt } from "../accept/task-story";
import { isUpToDate, marked, purposeOf } from "./own-comments";
import { type OpenPullContext, type PullContext, updatePull } from "./pull-context";

export async function sectionOf({ engine, task, url, row }: PullContext): Promise<string> {
  // A merge closes what the body names, so that is only the issues of the work that the forge has.
  const issues = await issuesAt(engine, task, row.pushedHead ?? branchOf(task).base);
  return bodySection({ ...(await publicWords(engine, task)), url, issues });
}

/**
 * Updates Lazy's section of the body, its status comment and its status check.
 * It writes only what has changed.
 */
export async function publishStatus(context: OpenPullContext, comments: ForgeComment[]): Promise<void> {
  const { forge, link, pull, task } = context;
  const standing = await statusOf(context);
  if (!isFinished(task.status)) {
    await setGate(context, pull.head, gateOf(standing));
    const section = await sectionOf(context);
    // The body of a pull request that a person opened from their branch stays theirs.
    const mayEdit = !isAdopted(task) || hasSection(pull.body);
    if (mayEdit && withSection(pull.body, section) !== pull.body) {
      // Read the body again, to narrow the window in which a person's edit could be lost.
      const { body } = await forge.readPull(pull.number);
      await forge.editPull(pull.number, { body: withSection(body, section) });
    }
  }
  const purpose = `status/${task.code}`;
  const text = marked(purpose, statusComment(standing));
  const own = comments.find((comment) => purposeOf(link, comment) === purpose);
  if (!own) await forge.postComment({ pull: pull.number }, text).catch(unlessRefused);
  else if (!isUpToDate(own, text)) await forge.editComment(own.key, text).catch(unlessRefused);
}

/** Returns whether the status check changed. */
export async function setGate(context: PullContext, head: string, gate: Gate): Promise<boolean> {
  const digest = gateDigest(head, gate);
  if (context.row.gate === digest) return false;
  const wasSo = gateStateOn(head, context.row.gate) === gate.state;
  await updatePull(context, { gate: null });
  const { engine, link } = context;
  const here = { link: { apiUrl: link.apiUrl, repositoryId: link.repositoryId } };
  // This replaces a pass from when the commit was no task's.
  await engine.db.forgeGate.deleteMany({ where: { ...here, commit: head, state: "passed" } });
  await context.forge.setGate(head, { ...gate, url: context.url });
  await updatePull(context, { gate: digest });
  // A merge group may hold this commit.
  if (await engine.db.forgeGate.count({ where: { ...here, isGroup: true } }))
    await transact(engine, (change) => change.enqueue("forge.gates", link.projectId));
  return !wasSo;
}

async function statusOf(context: OpenPullContext): Promise<PullStatus> {
  const { engine, forge, project, task, url, pull, row } = context;
  // The status goes on the forge's head, so it must not be green for another commit.
  const fromOrigin =
    pull.head === branchOf(task).head ? [] : [pull.head === row.pushedHead ? pullUnpushed(forge) : UNSYNCED];
  const asker = { actor: "human", fromOrigin, withoutForge: true } as const;
  return {
    ...task,
    url,
    stopped: task.stoppedBy !== null,
    isDue: task.resumeAt !== null,
    spentBudget: task.spentBudget as BudgetKey | null,
    evidence: {
      check: await readCheckView(engine, task),
      check_command: settingsOf(engine, project).automation.accept_check || null,
      flags: storedFlags(task.branch),
      files: await evidenceFiles(engine, task),
    },
    blockers: isParked(task.status) ? (await evaluateAsLastSeen(engine, project, task, asker)).blockers : [],
  };
}
