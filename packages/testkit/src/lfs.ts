import { createHash } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Api } from "./api-client";
import { commitFiles, createRepository, type Files, git } from "./repositories";

export const LFS_RULE = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

export function objectOf(content: string | Uint8Array): { oid: string; size: number } {
  return { oid: createHash("sha256").update(content).digest("hex"), size: Buffer.byteLength(content) };
}

export function pointerTo(content: string | Uint8Array): string {
  const { oid, size } = objectOf(content);
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
}

/** A checkout in which the real git-lfs holds every `*.bin`. */
export async function createLfsRepository(parent: string, files: Files): Promise<string> {
  const folder = await createRepository(parent, {});
  await git(folder, "lfs", "install", "--local");
  await commitFiles(folder, { ...LFS_RULE, ...files }, "First commit");
  return folder;
}

/** A fresh clone by someone who has installed git-lfs. It fails if an object is missing. */
export async function cloneWithLfs(parent: string, url: string): Promise<string> {
  const folder = await mkdtemp(join(parent, "clone-"));
  const filter = ["-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"];
  await git(parent, "clone", "--quiet", ...filter, url, folder);
  return folder;
}

/** A project's git address on a test server, with this token in it. */
export function signedGitUrl({ url }: { url: string }, project: string, token: string): string {
  return `${url.replace("://", `://me:${token}@`)}/git/${project}.git`;
}

/** A project that Lazy hosts, pushed with the real git-lfs from the checkout that it gives. */
export async function createHostedLfsProject(
  server: { api: Api; url: string; token: string; scratch: string },
  project: string,
  files: Files,
): Promise<string> {
  await server.api.projects.create.mutate({ project });
  const folder = await createLfsRepository(server.scratch, files);
  await git(folder, "remote", "add", "origin", signedGitUrl(server, project, server.token));
  await git(folder, "push", "--quiet", "origin", "main");
  return folder;
}
