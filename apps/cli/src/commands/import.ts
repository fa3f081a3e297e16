import { randomUUID } from "node:crypto";
import { IMPORT_IN_PARTS, SAVE_AS_UTF8 } from "@lazy/core/imports/refusals";
import {
  describeRaced,
  describeSkips,
  type ImportPreview,
  type ImportResult,
  type ImportRow,
} from "@lazy/core/imports/views";
import { LIMITS } from "@lazy/core/limits";
import { oneLine } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import { type Command, InvalidArgumentError, Option } from "commander";
import { failureOf, invalid } from "../failure";
import { keepingText } from "../input/keep-text";
import { readLine } from "../input/read-line";
import { nameOf, readText } from "../input/read-text";
import { examples, repeated } from "../options";
import { printLines } from "../output/print";
import { type Cell, table } from "../output/table";
import { openSession } from "../session";

type Options = {
  file?: string;
  issues?: string;
  parent?: string;
  cluster?: string;
  column?: string;
  header: boolean;
  skip?: number[];
  again?: string[];
  dryRun?: boolean;
  yes?: boolean;
};

const FOR_LISTS = {
  limitBytes: LIMITS.importBytes,
  tooLong: IMPORT_IN_PARTS,
  notText: SAVE_AS_UTF8,
};

function rowNumbers(text: string, before: number[] = []): number[] {
  if (!/^#?\d{1,9}(, ?#?\d{1,9})*$/.test(text))
    throw new InvalidArgumentError("Give rows' numbers, such as 3,7.");
  return [...before, ...text.replaceAll("#", "").split(",").map(Number)];
}

function importCommand(parent: Command): void {
  parent
    .command("import")
    .description("make backlog tasks from a Markdown list, a CSV or the forge's issues")
    .addOption(
      new Option("-f, --file <file>", "the list or the CSV; - is standard input").conflicts("issues"),
    )
    .option("--issues <label>", "the forge's open issues that have this label")
    .option("--parent <parent>", "make them subtasks of this task, or base them on this branch")
    .option("--cluster <goal>", "put them in one new cluster with this goal")
    .option("--column <column>", "the column of the goals: its name, or its place from 1")
    .option("--no-header", "the table's first row is a task too")
    .option("--skip <rows>", "leave out the rows with these numbers, such as 3,7", rowNumbers)
    .option("--again <task>", "import the row of this earlier task anyway; repeat it for more", repeated)
    .option("--dry-run", "show the preview, and create nothing")
    .option("-y, --yes", "on a terminal, do not ask after the preview")
    // A bare file name gets advice from the action.
    .allowExcessArguments()
    .addHelpText(
      "after",
      examples(
        "lazy import -f week.md --dry-run",
        'lazy import -f jira.csv --cluster "Sprint 12"',
        "lazy import --issues ready --parent release-fixes",
      ),
    )
    .action(async (options: Options, command: Command) => {
      const { file, issues } = options;
      const [stray] = command.args;
      if (stray !== undefined)
        throw invalid(
          `"${oneLine(stray)}" has no option before it. Name one file with -f, as in: lazy import -f week.md`,
        );
      if (file === undefined && issues === undefined)
        throw invalid("Say what to import: -f FILE, or --issues LABEL.");
      const text = file === undefined ? undefined : await readText(file, FOR_LISTS);
      // A file is still there after a failure. What was typed or piped is not.
      await keepingText("list", file === "-" ? text : undefined, () =>
        runImport(command, options, text).catch((error: unknown) => {
          const failure = failureOf(error);
          if (!failure.body.columns) throw failure;
          throw failure.adding(
            'Give it with --column, and --no-header if that row is a task. For a plain list, put "- " before each line.',
          );
        }),
      );
    });
}

export { importCommand as import };

async function runImport(command: Command, options: Options, text: string | undefined): Promise<void> {
  const { file, dryRun, yes, header, ...fields } = options;
  const session = openSession(command);
  const input = {
    ...fields,
    project: await session.project(),
    text,
    file_name: file && nameOf(file),
    header: header ? undefined : false,
  };
  const asks = !yes && !session.json && file !== "-" && process.stdin.isTTY && process.stdout.isTTY;
  let fresh: ImportRow[] | undefined;
  if (dryRun || asks) {
    const preview = await session.api.imports.preview.mutate(input);
    fresh = preview.rows.filter(({ skip }) => !skip);
    session.answer(preview, previewLines(preview, options));
    if (dryRun || fresh.length === 0) return;
    if (!/^y(es)?$/i.test((await readLine("Create them? [y/N]"))?.trim() ?? ""))
      return printLines(["Nothing was imported."]);
  }
  const rows = fresh?.map(({ id }) => id);
  const result = await session.api.imports.create.mutate({ ...input, rows, idempotency_key: randomUUID() });
  session.answer(result, resultLines(result, fresh));
}

const remarkRow = (text: string): Cell[] => ["", "", { text: `↳ ${text}`, colour: "dim" }];

function previewLines({ rows, notes, column }: ImportPreview, { cluster, parent }: Options): string[] {
  const skips = rows.flatMap(({ skip }) => skip ?? []);
  const count = rows.length - skips.length;
  const body = rows.flatMap(({ number, goal, skip, notes }): Cell[][] => [
    [String(number), skip ? { text: "skip", colour: "dim" } : { text: "new", colour: "green" }, goal],
    ...[skip?.message ?? [], notes].flat().map(remarkRow),
  ]);
  const where = [cluster && "in one new cluster", parent && `under ${oneLine(parent)}`].filter(Boolean);
  const mayRepeat = rows.some(({ skip, earlier }) => skip && earlier?.may_repeat);
  return [
    ...(rows.length ? [...table(["ROW", "", "GOAL"], body), ""] : []),
    ...[
      column && `The goals are from the column "${column}".`,
      ...notes.map(oneLine),
      describeSkips(skips),
      mayRepeat && "To make another task for a row that has one, add --again TASK.",
      count ? `${[plural(count, "task"), "would be created", ...where].join(" ")}.` : "Nothing is new.",
    ].flatMap((line) => line || []),
  ];
}

/** `previewed` is the rows that a preview showed as new, if there was one. */
function resultLines(
  { created, skipped, notes, cluster, url }: ImportResult,
  previewed?: ImportRow[],
): string[] {
  const isUnseen = previewed === undefined;
  const rows = [
    ...created.map(({ number, code, goal }) => ({ number, cells: [code, goal], remarks: [] })),
    ...(isUnseen ? skipped : []).map(({ number, goal, message }) => ({
      number,
      cells: ["skipped", goal],
      remarks: [remarkRow(message)],
    })),
  ].sort((one, other) => one.number - other.number);
  const made = `Created ${plural(created.length, "task")}`;
  return [
    ...(rows.length
      ? [
          ...table(
            ["ROW", "TASK", "GOAL"],
            rows.flatMap(({ number, cells, remarks }) => [[String(number), ...cells], ...remarks]),
          ),
          "",
        ]
      : []),
    ...(isUnseen ? notes : [describeRaced(previewed, skipped)]).filter(Boolean).map(oneLine),
    ...(skipped.length ? [describeSkips(skipped)] : []),
    ...(created.length === 0
      ? ["Nothing is new, so nothing was created."]
      : [
          cluster
            ? `${made} in the cluster ${cluster}. Start it with \`lazy start ${cluster}\`.`
            : `${made} in the backlog.`,
          url,
        ]),
  ];
}
