import type { Api } from "./api-client";
import { createRepository, type Files, git } from "./repositories";

/** A project whose only repository is Lazy's own, so that nothing of it lies outside the install. */
export async function createHostedProject(
  { api, url, token, scratch }: { api: Api; url: string; token: string; scratch: string },
  project: string,
  files: Files,
): Promise<string> {
  await api.projects.create.mutate({ project });
  const signed = `http.extraHeader=Authorization: Bearer ${token}`;
  const folder = await createRepository(scratch, files);
  await git(folder, "-c", signed, "push", "--quiet", `${url}/git/${project}.git`, "main");
  return project;
}
