import { type WalkthroughGroup, withFiles } from "@lazy/core/evidence/walkthrough";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { asLines } from "@lazy/core/text/as-lines";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { Failure } from "../failure";
import { examples, TASK_HELP } from "../options";
import { pageLines } from "../output/pager";
import { patchLines } from "../output/patch";
import { printJson, printNote } from "../output/print";
import { table } from "../output/table";
import { openSession } from "../session";

type Options = { stat?: boolean; walkthrough?: boolean };

export function diff(parent: Command): void {
  parent
    .command("diff")
    .description("print what a task has changed, as a patch")
    .argument("<task>", TASK_HELP)
    .argument("[path]", "only this file or folder, from the repository's root")
    .option("--stat", "list the changed files instead")
    .option("--walkthrough", "in the order of the walkthrough, with a heading for each group")
    .addHelpText("after", examples("lazy diff fix-login --stat", "lazy diff fix-login | git apply"))
    .action(async (code: string, path: string | undefined, options: Options, command: Command) => {
      const session = openSession(command);
      const name = await session.task(code);
      const { base, head, files: all } = await session.api.tasks.changes.query(name);
      const files = all.filter(
        (file) => !path || `${file.path}/`.startsWith(`${path.replace(/^\.\/|\/$/g, "")}/`),
      );
      if (files.length === 0 && !session.json)
        return printNote(`${code} has no changes${path ? ` in ${path}` : ""}.`);
      const { walkthrough = [] } = options.walkthrough
        ? (await session.api.tasks.show.query(name)).evidence
        : {};
      if (options.walkthrough && walkthrough.length === 0)
        printNote(`${code} has no walkthrough, so its files are in the order of their paths.`);
      const groups = walkthrough.length
        ? withFiles(walkthrough, files).filter((group) => group.files.length)
        : null;
      if (options.stat) {
        const rows = (some: ChangedFile[]) => table(null, some.map(statRow));
        const lines = groups
          ?.flatMap((group) => [...headingOf(group), ...rows(group.files), ""])
          .slice(0, -1);
        return session.answer(
          { base, head, files: groups?.flatMap((group) => group.files) ?? files },
          lines ?? rows(files),
        );
      }

      const only = groups ? {} : { path, old_path: files.find((file) => file.path === path)?.old_path };
      const { patch: read, truncated } = await session.api.tasks.patch.query({
        ...name,
        base,
        head,
        ...only,
      });
      const patch = groups ? inGroups(read, all, groups) : read;
      if (session.json) return printJson({ base, head, files, patch, truncated });
      if (process.stdout.isTTY) pageLines(patchLines(patch));
      else pipePatch(patch);
      if (!truncated) return;
      const message = "The patch is cut at the size limit. Name a path, or fetch the task's branch with git.";
      throw new Failure({ code: "truncated", message });
    });
}

/** `git apply` passes over these lines, as it does over a commit's message. */
function headingOf({ title, summary }: WalkthroughGroup): string[] {
  return [title, summary].filter(Boolean).map((text) => `# ${oneLine(text)}`);
}

/** `patch` is that of `all`, in the same order. */
function inGroups(
  patch: string,
  all: ChangedFile[],
  groups: (WalkthroughGroup & { files: ChangedFile[] })[],
): string {
  const parts: string[] = [];
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    // A file that became a symlink, or the reverse, is two parts with the same first line.
    const isSameFile = parts.at(-1)?.startsWith(part.slice(0, part.indexOf("\n") + 1));
    parts.push(isSameFile ? parts.pop() + part : part);
  }
  const partOf = new Map(all.map((file, at) => [file, parts[at] ?? ""]));
  return groups
    .map((group) => asLines(headingOf(group)) + group.files.map((file) => partOf.get(file)).join(""))
    .join("");
}

/** Writes the patch unchanged, so that `git apply` can read it. */
function pipePatch(patch: string): void {
  process.stdout.write(patch);
  if (/\uFFFD|^Binary files .* differ$/m.test(patch)) {
    printNote(
      "This patch cannot carry files that are binary or not UTF-8. For those, fetch the task's branch with git.",
    );
  }
}

function statRow({ change, binary, additions, deletions, path, old_path }: ChangedFile): string[] {
  return [
    change,
    binary ? "binary" : `+${additions} -${deletions}`,
    old_path ? `${old_path} -> ${path}` : path,
  ];
}
