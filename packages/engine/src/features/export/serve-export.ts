import { mkdir, mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { LazyError } from "@lazy/core/errors";
import { oneLine } from "@lazy/core/text/harmless";
import { type Release, takeSharedLock } from "@lazy/git/object-lock";
import { create } from "tar";
import { audit } from "../../kernel/access/audit";
import { type Person, requireCaller } from "../../kernel/access/caller";
import { admitCaller, sessionOf, tokenOf } from "../../kernel/access/resolve-caller";
import { findProject, findTeam, type ProjectScope } from "../../kernel/access/scope";
import { visibleProjects } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { errorResponse } from "../../kernel/error-response";
import { repoOf } from "../../kernel/places";
import { transact } from "../../kernel/transact";
import { writeProject, writeTeam } from "./write-export";

type Export = { name: string; projects: ProjectScope[]; write(folder: string): Promise<void> };

/** `/api/export?project=TEAM/NAME` or `?team=TEAM`, as a `.tar.gz`. */
export async function serveExport(engine: Engine, request: Request): Promise<Response> {
  try {
    const credential = tokenOf(request) ?? sessionOf(engine, request);
    const caller = requireCaller(await admitCaller(engine, credential), "person");
    const wanted = await findExport(engine, caller, new URL(request.url).searchParams);
    await engine.rateLimits.count("export", caller.userId);
    return await pack(engine, wanted);
  } catch (thrown) {
    return errorResponse(engine, thrown, "An export failed");
  }
}

async function findExport(engine: Engine, caller: Person, query: URLSearchParams): Promise<Export> {
  const [project, team] = ["project", "team"].map((key) => oneLine(query.get(key) ?? "").slice(0, 200));
  if (project) {
    const scope = await findProject(engine, caller, project, "administer");
    return {
      name: `${scope.team.slug}-${scope.project.slug}`,
      projects: [scope],
      async write(folder) {
        await transact(engine, (change) => audit(change, scope, caller, "project.exported", ""));
        await writeProject(engine, caller, scope, folder);
      },
    };
  }
  if (!team) throw new LazyError("invalid", "Say what to export: ?project=TEAM/NAME or ?team=TEAM.");
  const scope = await findTeam(engine, caller, team, "administer");
  const projects = await visibleProjects(engine, caller, { team: scope.team.slug });
  return {
    name: scope.team.slug,
    projects,
    async write(folder) {
      await transact(engine, (change) => audit(change, scope, caller, "team.exported", ""));
      await writeTeam(engine, caller, scope, folder);
      for (const one of projects)
        await writeProject(engine, caller, one, join(folder, "projects", one.project.slug));
    },
  };
}

/**
 * The archive is complete before its first byte is sent, and is streamed from a file that is already
 * unlinked.
 */
async function pack(engine: Engine, { name, projects, write }: Export): Promise<Response> {
  const scratch = await mkdtemp(join(tmpdir(), "lazy-export-"));
  const releases: Release[] = [];
  try {
    for (const { project } of projects) releases.push(await takeSharedLock(repoOf(engine, project.id)));
    await mkdir(join(scratch, name));
    await write(join(scratch, name));
    const file = join(scratch, `${name}.tar.gz`);
    await create({ cwd: scratch, file, gzip: true, portable: true, follow: true }, [name]);
    const archive = await open(file);
    const headers = {
      "Content-Type": "application/gzip",
      "Content-Length": String((await archive.stat()).size),
      "Content-Disposition": `attachment; filename="${name}.tar.gz"`,
      "Cache-Control": "no-store",
    };
    return new Response(Readable.toWeb(archive.createReadStream()) as ReadableStream, { headers });
  } finally {
    for (const release of releases) await release();
    await rm(scratch, { recursive: true, force: true });
  }
}
