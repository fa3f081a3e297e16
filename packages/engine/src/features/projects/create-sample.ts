import { isLazyError } from "@lazy/core/errors";
import { settingsSchema } from "@lazy/core/settings/schema";
import { freeName } from "@lazy/core/tasks/codes";
import { importFiles } from "@lazy/git/commits";
import { OTHER_SAMPLE_TASKS, SAMPLE_CLUSTER, SAMPLE_FILES, SAMPLE_TASK } from "@lazy/sample/repository";
import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findTeam, type teamInput } from "../../kernel/access/scope";
import { visibleProjects } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { projectName } from "../../kernel/places";
import { createTask, createTaskInput } from "../tasks/create-task";
import { startTask } from "../tasks/start-task";
import { addProject } from "./add-project";

/** A hosted project on the scripted model, with a small cluster under way. It needs no key. */
export async function createSample(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<{ project: string; task: string }> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const existing = await visibleProjects(engine, caller, input);
  const slug = await freeName("sample", (name) => existing.some(({ project }) => project.slug === name));
  const hosted = { origin: null, originSetByOperator: false, sealedOriginToken: null, deployKeyId: null };
  await addProject(engine, caller, team, { ...hosted, slug, scripted: true }, (repo) =>
    importFiles(repo, {
      branch: "main",
      files: SAMPLE_FILES,
      message: "feat: split a bill between friends\n",
      author: settingsSchema.parse({}).identity,
    }),
  );

  const project = projectName({ team, project: { slug } });
  const task = SAMPLE_CLUSTER.code;
  const children = [SAMPLE_TASK, ...Object.values(OTHER_SAMPLE_TASKS)].map((child) => ({
    ...child,
    parent: task,
  }));
  for (const fields of [{ ...SAMPLE_CLUSTER, type: "cluster" }, ...children])
    await createTask(engine, caller, createTaskInput.parse({ project, ...fields }));
  await startTask(engine, caller, { project, task }).catch((error: unknown) => {
    // The task stays in the backlog, and its Start button shows the remedy.
    if (!isLazyError(error, "no_sandbox")) throw error;
  });
  return { project, task };
}
