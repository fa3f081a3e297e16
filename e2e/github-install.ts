import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BranchingScript, replay } from "@lazy/sample/branching-script";
import { apiClient } from "@lazy/testkit/api-client";
import { type Github, startGithub } from "@lazy/testkit/github/stand-in";
import { type Install, startInstall } from "@lazy/testkit/install";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { test } from "@playwright/test";

const KEY = "dummy-key-for-a-github-journey";

export let folder: string;
export let install: Install;
export let github: Github;

/** Gives the calling file an install of its own and GitHub's stand-in. The model plays `agent`. */
export function installWithGithub(agent: (prompt: string) => BranchingScript): void {
  let model: ModelServer;
  test.beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
    model = await startModelServer({
      key: KEY,
      script: ({ prompt, results }) => replay(agent(prompt), results),
    });
    [install, github] = await Promise.all([startInstall(), startGithub(folder)]);
    const { teams } = apiClient(install.url, install.token);
    await teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  });

  test.afterAll(async () => {
    await Promise.all([install?.stop(), model?.close(), github?.close()]);
    rmSync(folder, { recursive: true, force: true });
  });
}
