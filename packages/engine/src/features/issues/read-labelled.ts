import { LazyError } from "@lazy/core/errors";
import { whyIgnored } from "@lazy/core/forge/comments";
import type { Account, ForgeComment } from "@lazy/core/forge/facts";
import { visibleText, withoutInvisible } from "@lazy/core/forge/outside-text";
import { assertFewEnough, makeRow, makeRows, type Row, type Source } from "@lazy/core/imports/rows";
import { importedIssuePrompt } from "@lazy/core/prompts/import-prompts";
import { nameSome } from "@lazy/core/text/name-some";
import { nearest } from "@lazy/core/text/nearest";
import { plural } from "@lazy/core/text/plural";
import type { Forge, Issue } from "@lazy/forge/forge";
import pLimit from "p-limit";
import type { z } from "zod";
import { withForge } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import { findProject, type ProjectScope, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { projectName, projectUrl } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { isOwnComment } from "../pulls/own-comments";

const READS_AT_ONCE = 8;

/** Null if the project has no forge. A viewer may not be able to read the repository's issues, so cannot ask. */
export async function listLabels(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<{ labels: string[] | null }> {
  const { project } = await findProject(engine, caller, input.project, "steer");
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: project.id } });
  return { labels: link && (await withForge(engine, link, (forge) => forge.listLabels())) };
}

/** The open issues with a label, as rows to import. */
export async function readLabelled(engine: Engine, scope: ProjectScope, wanted: string): Promise<Source> {
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: scope.project.id } });
  if (!link)
    throw new LazyError(
      "wrong_status",
      `${projectName(scope)} is not connected to a forge, so it has no issues. An admin connects it at ${projectUrl(engine, scope)}/settings/forge.`,
    );
  const settings = settingsOf(engine, scope.project);
  return withForge(engine, link, async (forge) => {
    const label = await findLabel(forge, wanted);
    const name = `The label "${label}"`;
    // An issue that is labelled between two pages moves another onto both.
    const issues = [...new Map((await forge.listOpenIssues(label)).map((one) => [one.number, one])).values()];
    assertFewEnough(name, issues.length, "open issues");

    const permissions = new Map<string, Promise<boolean>>();
    const mayWrite = (author: Account): Promise<boolean> => {
      const answer = permissions.get(author.id) ?? forge.mayWrite(author);
      permissions.set(author.id, answer);
      return answer;
    };
    const readRow = async (issue: Issue): Promise<Row> => {
      const all = issue.hasComments ? await forge.readIssueComments(issue.number) : [];
      const [taken, ignored]: [ForgeComment[], ForgeComment[]] = [[], []];
      for (const comment of all.filter((one) => !isOwnComment(link, one) && visibleText(one.body))) {
        // The reporter's text is taken anyway, and their comments are the rest of it. A deleted account has no id.
        const isReporter = Boolean(issue.author.id) && comment.author.id === issue.author.id;
        (isReporter || !(await whyIgnored(comment, settings, mayWrite)) ? taken : ignored).push(comment);
      }
      return issueRow(forge.name, issue, taken, ignored);
    };
    const limit = pLimit(READS_AT_ONCE);
    const rows = await limit.map(issues, readRow).finally(limit.clearQueue);
    const notes = rows.length ? [] : [`No open issue has the label "${label}".`];
    return { format: "issues", columns: [], column: null, notes, rows: makeRows(name, rows, (row) => row) };
  });
}

async function findLabel(forge: Forge, wanted: string): Promise<string> {
  const labels = await forge.listLabels();
  const found = labels.find((label) => label.toLowerCase() === wanted.toLowerCase());
  if (found) return found;
  const near = nearest(wanted, labels);
  const advice = near ? `Did you mean "${near}"?` : `Its labels: ${nameSome(labels) || "none"}.`;
  throw new LazyError("not_found", `The repository on ${forge.name} has no label "${wanted}". ${advice}`);
}

function issueRow(forgeName: string, issue: Issue, taken: ForgeComment[], ignored: ForgeComment[]): Row {
  const { number, url } = issue;
  const { prompt, isCut } = importedIssuePrompt(forgeName, issue, taken);
  const authors = nameSome([...new Set(ignored.map(({ author }) => author.login))]);
  return makeRow({
    number,
    title: withoutInvisible(issue.title).trim() || `Issue ${number}`,
    issue: { number, url },
    body: [issue, ...taken].map(({ body }) => visibleText(body)).join("\n\n"),
    prompt: () => prompt,
    notes: [
      ignored.length > 0 &&
        `Left out: ${plural(ignored.length, "comment")} by ${authors}. Only those of the reporter, of people who may write to the repository, and of forge.allow_bots are taken.`,
      isCut && "The issue is very long, so its longest texts are cut.",
    ].flatMap((note) => note || []),
  });
}
