import { existsSync } from "node:fs";
import { appendFile, copyFile, mkdir, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Mask } from "@lazy/core/text/mask";
import { isNote } from "@lazy/core/turns/inputs";
import { hashedFilePath } from "@lazy/git/hashed-files";
import { bundleRepository } from "@lazy/git/repository";
import type { Person } from "../../kernel/access/caller";
import type { ProjectScope, TeamScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { readArchive } from "../../kernel/files/conversation-files";
import { attachedFolder, shelfFolder, uploadsFolder } from "../../kernel/files/file-store";
import { projectName, repoOf } from "../../kernel/places";
import { projectMask } from "../../kernel/project-variables";
import { budgetOf } from "../../lifecycle/budget";
import { entriesBetween } from "../../lifecycle/transcript";
import { listVariables } from "../settings/variables";
import { listPrices } from "../spend/prices";

// Apart from what is in git, an export contains no key, token or secret, sealed or not, and no unsent text.

const FORMAT = 1;
const EVENTS_AT_ONCE = 500;

function writeJson(file: string, value: object, mask?: Mask): Promise<void> {
  const plain = (_key: string, inner: unknown) =>
    typeof inner === "bigint" ? Number(inner) : mask && typeof inner === "string" ? mask.text(inner) : inner;
  return writeFile(file, `${JSON.stringify(value, plain, 2)}\n`);
}

export async function writeTeam(
  engine: Engine,
  caller: Person,
  { team }: TeamScope,
  folder: string,
): Promise<void> {
  const where = { teamId: team.id };
  const members = await engine.db.membership.findMany({ where, include: { user: true } });
  await writeJson(join(folder, "team.json"), {
    format: FORMAT,
    name: team.slug,
    members: members.map(({ user: { id, name, email }, role }) => ({ id, name, email, role })),
    prices: (await listPrices(engine, caller, { team: team.slug })).filter(({ is_own }) => is_own),
    deletedSpend: await engine.db.deletedSpend.findMany({ where, orderBy: { id: "asc" } }),
    audit: await engine.db.auditEntry.findMany({ where, orderBy: { id: "asc" } }),
  });
}

export async function writeProject(
  engine: Engine,
  caller: Person,
  scope: ProjectScope,
  folder: string,
): Promise<void> {
  const { db } = engine;
  const { id: projectId, origin, defaultBranch } = scope.project;
  const name = projectName(scope);
  await mkdir(join(folder, "tasks"), { recursive: true });
  await writeJson(join(folder, "project.json"), {
    format: FORMAT,
    name,
    origin,
    defaultBranch,
    configurations: await db.configuration.findMany({ where: { projectId }, orderBy: { revision: "asc" } }),
    variables: await listVariables(engine, caller, { project: name }),
  });
  const mask = await projectMask(engine, projectId);
  for (const { id } of await db.task.findMany({ where: { projectId }, select: { id: true } }))
    await writeTask(engine, id, join(folder, "tasks"), mask);
  await writeSchedules(engine, projectId, join(folder, "schedules"), mask);
  // Last, so that the bundle has every commit that the tasks name.
  await bundleRepository(repoOf(engine, projectId), join(folder, "repository.bundle"));
  // The archive follows this symlink, which saves a copy.
  const files = resolve(shelfFolder(engine.env, projectId, "own"));
  if (existsSync(files)) await symlink(files, join(folder, "files"));
}

async function copyInto(folder: string, name: string, stored: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  // The file may have been replaced or removed just now.
  await copyFile(stored, join(folder, name)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
}

async function writeSchedules(engine: Engine, projectId: string, folder: string, mask: Mask): Promise<void> {
  const all = await engine.db.schedule.findMany({
    where: { projectId },
    include: { runs: true, uploads: true },
  });
  for (const schedule of all) {
    await mkdir(folder, { recursive: true });
    await writeJson(join(folder, `${schedule.name}.json`), schedule, mask);
    for (const { id, oid, name } of schedule.uploads) {
      const stored = hashedFilePath(uploadsFolder(engine.env, projectId, id), oid);
      await copyInto(join(folder, `${schedule.name}.attachments`, id), name, stored);
    }
  }
}

async function writeTask(engine: Engine, id: string, folder: string, mask: Mask): Promise<void> {
  const task = await engine.db.task.findUniqueOrThrow({
    where: { id },
    include: {
      owner: { select: { name: true, email: true } },
      turns: { include: { spend: true }, orderBy: { sequence: "asc" } },
      branch: true,
      budget: true,
      inputs: { orderBy: { serial: "asc" } },
      journal: { orderBy: { id: "asc" } },
      raisedItems: { orderBy: { serial: "asc" } },
      history: { orderBy: { id: "asc" } },
      reviews: { orderBy: { turn: "asc" } },
      accepts: { orderBy: { createdAt: "asc" } },
      checks: { omit: { settings: true }, orderBy: { serial: "asc" } },
      attachedFiles: { omit: { edits: true, additions: true }, orderBy: { createdAt: "asc" } },
      attachments: {
        include: { upload: { omit: { name: true, draftId: true } } },
        orderBy: { serial: "asc" },
      },
      pulls: { include: { comments: true } },
      lineComments: { where: { sentInTurn: { not: null } } },
    },
  });
  // The export's format has the task's parts in one flat object.
  const { branch, budget, inputs, ...columns } = task;
  const { name = null, taskId: _, ...ofBranch } = branch ?? {};
  const listed = inputs.map(({ heardInTurn, ...input }) => ({ ...input, deliveredInTurn: heardInTurn }));
  const [notes, otherInputs] = [listed.filter(isNote), listed.filter((input) => !isNote(input))];
  await writeJson(
    join(folder, `${task.code}.json`),
    { ...columns, branch: name, ...ofBranch, ...budgetOf({ budget }), notes, otherInputs },
    mask,
  );
  const conversation = await readArchive(engine, task);
  if (conversation) await writeFile(join(folder, `${task.code}.conversation.tar.gz`), conversation);
  for (const { oid, name, byReviewer } of task.attachedFiles) {
    const stored = hashedFilePath(attachedFolder(engine.env, task.projectId, id), oid);
    await copyInto(join(folder, `${task.code}.${byReviewer ? "review-files" : "files"}`), name, stored);
  }
  for (const { name, upload } of task.attachments) {
    const stored = hashedFilePath(uploadsFolder(engine.env, task.projectId, upload.id), upload.oid);
    await copyInto(join(folder, `${task.code}.attachments`), name, stored);
  }
  for (let after = 0; after < task.transcriptLength; after += EVENTS_AT_ONCE) {
    const entries = await entriesBetween(engine, id, after, after + EVENTS_AT_ONCE);
    const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
    await appendFile(join(folder, `${task.code}.transcript.jsonl`), lines.join(""));
  }
}
