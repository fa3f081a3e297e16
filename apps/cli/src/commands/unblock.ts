import { type Command, Option } from "commander";
import { Failure, failureOf, invalid } from "../failure";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import {
  type AgentOptions,
  agentOption,
  effortOption,
  examples,
  followOption,
  modelOption,
  TASK_HELP,
} from "../options";
import type { Api } from "../server/connect";
import { reportTurn } from "../server/follow-task";
import { openSession, type TaskName } from "../session";

type Options = AgentOptions & { message?: string; file?: string; draft?: boolean; follow?: boolean };

export function unblock(parent: Command): void {
  parent
    .command("unblock")
    .description("send feedback, and begin the next turn")
    .argument("<task>", TASK_HELP)
    .addOption(new Option("-m, --message <text>", "the feedback").conflicts(["file", "draft"]))
    .addOption(new Option("-f, --file <file>", "read it from a file; - is standard input").conflicts("draft"))
    .option("--draft", "send your latest feedback that was refused")
    .addOption(agentOption())
    .addOption(modelOption())
    .addOption(effortOption())
    .addOption(followOption())
    .addHelpText(
      "after",
      examples(
        'lazy unblock fix-login -m "Keep the old URL working" --follow',
        "npm test 2>&1 | lazy unblock fix-login",
      ),
    )
    .action(async (code: string, options: Options, command: Command) => {
      const { agent, model, effort } = options;
      const typed = options.draft ? undefined : await readFeedback(options);
      const task = await keepingText("feedback", typed, async () => {
        const { api, task } = openSession(command);
        const name = await task(code);
        const words = typed === undefined ? await latestDraft(api, name) : { feedback: typed };
        return api.tasks.unblock.mutate({ ...name, ...words, agent, model, effort });
      }).catch((error: unknown) => {
        const failure = failureOf(error);
        throw failure.body.draft_id
          ? failure.adding(`Send it later with \`lazy unblock ${code} --draft\`.`)
          : failure;
      });
      await reportTurn(openSession(command), task, options.follow);
    });
}

async function readFeedback({ message, file }: Options): Promise<string> {
  const piped = process.stdin.isTTY ? undefined : "-";
  const source = file ?? piped;
  const text = message ?? (source === undefined ? "" : await readText(source));
  if (text.trim()) return text;
  throw invalid("There is no feedback to send. Give it with -m TEXT or -f FILE, pipe it in, or use --draft.");
}

async function latestDraft(api: Api, name: TaskName): Promise<{ feedback: string; draft_id: string }> {
  const draft = (await api.tasks.show.query(name)).drafts.at(-1);
  if (draft) return { feedback: draft.text, draft_id: draft.id };
  throw new Failure({
    code: "not_found",
    message: `You have no draft on ${name.task}. Give the feedback with -m or -f.`,
  });
}
