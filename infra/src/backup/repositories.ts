import { join } from "node:path";

export function repositoriesIn(dataDir: string): string {
  return join(dataDir, "repos");
}

export function repositoryIn(dataDir: string, projectId: string): string {
  return join(repositoriesIn(dataDir), `${projectId}.git`);
}
