import { chmod, mkdir } from "node:fs/promises";
import { toolsPrompt } from "@lazy/core/prompts/tools-prompt";
import { byPrecedence, chooseTools, isRuntime } from "@lazy/core/tools/choose-tools";
import { plainName, type Tool } from "@lazy/core/tools/tool";
import { hostMounts } from "@lazy/sandbox/host-mounts";
import type { Command, Mount } from "@lazy/sandbox/sandbox";
import type { Run } from "../run/run";
import { ensureTool } from "../tools/ensure-tool";
import { readPins } from "../tools/read-pins";
import { type Installed, projectTools, type Toolset, toolFolder } from "../tools/store";
import type { Worktree } from "../worktree/worktree";
import { certificatesOf } from "./certificates";
import { javaSettings } from "./java-settings";
import { LINK_COREPACK, LINK_NODE_HEADERS, PNPM_SETTINGS, toolVariables } from "./variables";

const MOST_PROBLEMS = 10;

export type Tools = {
  env: Record<string, string>;
  /** What could not be installed or mounted, with the next step. */
  problem: string | null;
  /** Paragraphs that tell the agent what it has. */
  briefing: string[];
  /** The installed tools' own folders. */
  mounts: Mount[];
  /** Tells these tools from any others. */
  identity: string[];
  /** A command that writes whichever of the package managers' settings the home lacks. */
  homeSettings: Command;
};

/** What a run's sandbox shows beside its worktree and its agent. Tools that are installed later appear in it. */
export async function toolMounts(run: Run): Promise<Mount[]> {
  const tools = projectTools(run);
  await mkdir(tools.source, { recursive: true });
  await chmod(tools.source, 0o755);
  return [tools, ...(await certificatesOf(run.context)).mounts, ...hostMounts(run.context).mounts];
}

/** The first tool to set a variable keeps it. */
function mergeTools(tools: (Tool & Installed & { folder: Mount })[]): Toolset {
  const ordered = byPrecedence(tools);
  return {
    mounts: ordered.map(({ folder }) => folder),
    path: ordered.flatMap(({ path }) => path),
    env: Object.fromEntries(ordered.toReversed().flatMap(({ env }) => Object.entries(env))),
  };
}

/** Once the worktree is checked out, and before any of the project's own commands. */
export async function prepareTools(run: Run, worktree: Worktree): Promise<Tools> {
  const { context, assignment } = run;
  const { box } = worktree;
  // Its snapshot is not mounted yet, and a default that is written now would hide the install's own settings.
  const hasSnapshot = Boolean(worktree.state().laid);
  const certificates = await certificatesOf(context);
  const java = javaSettings({
    needsProxy: context.driver.name !== "none",
    trustStore: certificates.javaStore,
  });
  const settings = `${PNPM_SETTINGS}\n${LINK_NODE_HEADERS}\n${java}`;
  const { path, pins } = await readPins(box, hasSnapshot ? ":" : settings);
  const { tools, problems: ignored } = chooseTools(pins, assignment.automation.tools);
  const installed: Parameters<typeof mergeTools>[0] = [];
  const missing: string[] = [];
  for (const tool of tools) {
    const runtimes = mergeTools(isRuntime(tool) ? [] : installed.filter(isRuntime));
    const folder = toolFolder(run, tool, runtimes);
    // A version file may name one version twice.
    if (installed.some((other) => other.folder.source === folder.source)) continue;
    const result = await ensureTool(run, tool, runtimes);
    if (typeof result === "string") missing.push(result);
    else installed.push({ ...tool, ...result, folder });
  }
  const own = mergeTools(installed);
  const node = installed.find(({ name }) => plainName(name) === "node");
  const homeSettings = {
    argv: ["sh", "-c", `${settings}\n${LINK_COREPACK}`, "sh", ...(node?.path ?? [])],
    ...(node && { env: { PATH: [...node.path, path].join(":") } }),
  };
  if (node && !hasSnapshot) await box.exec(homeSettings.argv, homeSettings);

  const shown = hostMounts(context);
  const problems = [...shown.problems, ...missing, ...ignored];
  const rest = problems.splice(MOST_PROBLEMS);
  if (rest.length) problems.push(`There are ${rest.length} more such problems.`);
  return {
    env: { ...own.env, ...certificates.env, ...toolVariables(own.path, path) },
    mounts: own.mounts,
    identity: installed.map(({ folder, version }) => `${folder.target} ${version}`),
    homeSettings,
    problem: problems.join("\n\n") || null,
    briefing: toolsPrompt(
      installed,
      shown.mounts.map(({ target }) => target),
    ),
  };
}
