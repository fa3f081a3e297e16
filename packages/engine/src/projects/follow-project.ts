import type { z } from "zod";
import type { Person } from "../access/caller";
import { findProject, type projectInput } from "../access/scope";
import type { Engine } from "../engine";
import { follow } from "../follow";
import { topics } from "../topics";

/** Yields at once, then whenever the project or its task list may have changed. */
export async function* followProject(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
  abort?: AbortSignal,
): AsyncGenerator<{ changed_at: string }> {
  const find = () => findProject(engine, caller, input.project, "read");
  const { project } = await find();
  for await (const _ of follow(engine, caller, [topics.project(project.id)], abort)) {
    await find();
    yield { changed_at: engine.now().toISOString() };
  }
}
