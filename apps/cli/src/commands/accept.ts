import { notAcceptable } from "@lazy/core/accept/blockers";
import { GATES, type Gate } from "@lazy/core/accept/gates";
import type { Reason } from "@lazy/core/errors";
import { describeFlag, isSeriousFlag } from "@lazy/core/evidence/flags";
import type { AcceptView } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { exitCodeOf, Failure, failureOf, invalid } from "../failure";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { examples, type MessageOptions, repeated, TASK_HELP, withMessageOptions } from "../options";
import { printFailure, printNote } from "../output/print";
import { untilAllEnded, untilLanded } from "../server/until-landed";
import { openSession, type Session, type TaskName } from "../session";

type Options = MessageOptions & {
  head?: string;
  approveFile?: string[];
  overrideReview?: boolean;
  overrideCheck?: boolean;
  overrideSecret?: boolean;
  overrideMarkers?: boolean;
  reason?: string;
  cancel?: boolean;
};

export function accept(parent: Command): void {
  withMessageOptions(parent.command("accept"), "commit's message, in place of the task's own")
    .description("land tasks' work on their target; several share one check")
    .argument("<task>", TASK_HELP)
    .argument("[others...]", "further tasks, which land in this order")
    .option("--head <sha>", "refuse if the branch is no longer at the commit that you reviewed")
    .option("--approve-file <path>", "approve the change to a protected file; repeat it for more", repeated)
    .option("--override-review", "accept although a review holds it; this is recorded")
    .option("--override-check", "accept without accept_check; this is recorded")
    .option("--override-secret", "accept although it gives away a secret of the project; this is recorded")
    .option("--override-markers", "accept although it holds conflict markers; this is recorded")
    .option("--reason <reason>", "why you override, for the journal")
    .option("--cancel", "take them out of the landing queue instead")
    .addHelpText(
      "after",
      examples(
        "lazy accept fix-login",
        "lazy accept fix-login add-search bump-deps",
        'lazy accept fix-login -m "Keep the session on redirect"',
        "lazy accept fix-login --head 3f2a91c --approve-file lazy.toml",
      ),
    )
    .action((code: string, others: string[], options: Options, command: Command) => {
      const codes = [...new Set([code, ...others])];
      if (options.cancel) return cancel(openSession(command), codes);
      return others.length ? acceptSeveral(codes, options, command) : acceptOne(code, options, command);
    });
}

function overridesOf(options: Options): Gate[] {
  const given: Record<Gate, boolean | undefined> = {
    review: options.overrideReview,
    check: options.overrideCheck,
    secret: options.overrideSecret,
    markers: options.overrideMarkers,
  };
  return GATES.filter((gate) => given[gate]);
}

/** `warnAgain` prints the warnings that only come with the accept. */
type Warned = { task: string; warnAgain(later: Reason[]): void };

/** Prints what is worth knowing before the accept. */
async function warnOf(session: Session, name: TaskName, prefix = ""): Promise<Warned> {
  const { code: task, accept_warnings, evidence } = await session.api.tasks.show.query(name);
  for (const flag of evidence.flags)
    if (isSeriousFlag(flag.code)) printNote(`${prefix}Flag: ${describeFlag(flag)}`);
  const warn = (warnings: Reason[]) => {
    for (const { message } of warnings) printNote(`${prefix}Warning: ${message}`);
  };
  warn(accept_warnings);
  const told = new Set(accept_warnings.map(({ code }) => code));
  return { task, warnAgain: (later) => warn(later.filter(({ code }) => !told.has(code))) };
}

function acceptedLine(code: string, { commit, target }: AcceptView): string {
  return oneLine(`Accepted ${code}: ${commit?.slice(0, 8)} is on ${target}.`);
}

async function acceptOne(code: string, options: Options, command: Command): Promise<void> {
  const { head, reason, approveFile = [] } = options;
  const message = options.file === undefined ? options.message : await readText(options.file);
  const { session, name, warnAgain, asked } = await keepingText("commit message", message, async () => {
    const session = openSession(command);
    const name = await session.task(code);
    const { warnAgain } = await warnOf(session, name);
    const asked = await session.api.tasks.accept.mutate({
      ...name,
      head,
      message,
      reason,
      approve_files: approveFile.map((path) => ({ path })),
      override: overridesOf(options),
    });
    return { session, name, warnAgain, asked };
  });
  const accepted = await untilLanded(session.api, name, asked.id);
  warnAgain(accepted.warnings);
  session.answer(accepted, [acceptedLine(code, accepted)]);
}

async function acceptSeveral(tasks: string[], options: Options, command: Command): Promise<void> {
  const { message, file, head, approveFile, reason } = options;
  const ofOne = Object.entries({ "-m": message, "-f": file, "--head": head, "--approve-file": approveFile });
  const [flag] = ofOne.find(([, value]) => value !== undefined) ?? [];
  if (flag) throw invalid(`${flag} takes one task. Accept that task by itself, and the others together.`);
  const session = openSession(command);
  const project = await session.project();
  const warned: Warned[] = [];
  for (const task of tasks) warned.push(await warnOf(session, { project, task }, `${task}: `));
  const asked = await session.api.tasks.acceptMany.mutate({
    project,
    tasks,
    reason,
    override: overridesOf(options),
  });
  const { accepted, ...ended } = await untilAllEnded(session.api, project, asked.accept_ids);
  const refused = [...asked.refused, ...ended.refused];
  for (const { code, warnings } of accepted) warned.find(({ task }) => task === code)?.warnAgain(warnings);
  session.answer(
    { accepted: accepted.map(({ code }) => code), refused, accepts: accepted },
    accepted.map((one) => acceptedLine(one.code, one)),
  );
  for (const { code, reasons } of session.json ? [] : refused)
    printFailure(
      new Failure({ code: "not_acceptable", message: notAcceptable(code, reasons).message, reasons }),
      false,
    );
  if (refused.length) process.exitCode = exitCodeOf("not_acceptable");
}

async function cancel(session: Session, codes: string[]): Promise<void> {
  const withdrawn: string[] = [];
  const failures: Failure[] = [];
  // From the back, so that the queue does not begin to land those that are about to go.
  for (const code of codes.toReversed()) {
    try {
      withdrawn.unshift((await session.api.tasks.withdraw.mutate(await session.task(code))).code);
    } catch (error) {
      failures.unshift(failureOf(error));
    }
  }
  const lines = withdrawn.map((code) => `Took ${code} out of the landing queue.`);
  const [failure, ...others] = failures;
  if (!failure) return session.answer({ withdrawn }, lines);
  const rest = [...others.map(({ message }) => message), ...lines];
  throw rest.length ? failure.adding(rest.join("\n"), { withdrawn }) : failure;
}
