import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { LazyError } from "@lazy/core/errors";
import { isUniqueViolation, type Project, type Team } from "@lazy/db/client";
import { createRepository } from "@lazy/git/repository";
import { openOrigin } from "../../branches/origin/origin";
import { readDefaultBranch } from "../../branches/origin/refresh-project";
import type { OriginFacts } from "../../connections/origin-remote";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { requireRoom } from "../../kernel/files/repository-room";
import { repoOf } from "../../kernel/places";
import { transact } from "../../kernel/transact";
import { type NewLink, saveLink } from "../forges/links";

type NewProject = Pick<Project, "slug" | "scripted"> &
  Omit<OriginFacts, "id" | "teamId" | "defaultBranch" | "newLink"> & { newLink?: NewLink };

/** Creates the repository and reads the origin first, so that a project never exists half set up. */
export async function addProject(
  engine: Engine,
  caller: Person,
  team: Team,
  { newLink, ...fields }: NewProject,
  fill?: (repo: string) => Promise<void>,
): Promise<Project> {
  const taken = new LazyError(
    "taken",
    `${team.slug} already has a project ${fields.slug}. Choose another name.`,
  );
  if (await engine.db.project.count({ where: { teamId: team.id, slug: fields.slug } })) throw taken;

  const project = { ...fields, id: randomUUID(), teamId: team.id };
  const unread = {
    ...project,
    defaultBranch: null,
    settingsToml: "",
    settingsNotices: [],
    configurationToml: "",
  };
  const repo = repoOf(engine, project.id);
  try {
    await createRepository(repo);
    await fill?.(repo);
    const { seen } = await readDefaultBranch(
      engine,
      unread,
      await openOrigin(engine, { ...unread, newLink, isNew: true }),
    );
    await requireRoom(engine, project.id, team.id);
    return await transact(engine, async (change) => {
      const created = await change.tx.project.create({ data: { ...project, ...seen } });
      if (newLink) await saveLink(change, created.id, newLink);
      await audit(change, { team, project }, caller, "project.created", project.origin ?? "hosted by Lazy");
      return created;
    });
  } catch (error) {
    await rm(repo, { recursive: true, force: true });
    throw isUniqueViolation(error) ? taken : error;
  }
}
