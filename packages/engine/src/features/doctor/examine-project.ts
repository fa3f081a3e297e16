import { isLazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { factsPrompt } from "@lazy/core/prompts/facts-prompt";
import {
  charactersIn,
  type Instructions,
  instructionsSection,
  NO_INSTRUCTIONS,
} from "@lazy/core/prompts/lazy-md";
import { systemPrompt } from "@lazy/core/prompts/system-prompt";
import { chooseAgent } from "@lazy/core/settings/choose-agent";
import { plural } from "@lazy/core/text/plural";
import type { Project } from "@lazy/db/client";
import { instructionsAt } from "@lazy/git/instruction-files";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import type { z } from "zod";
import { refreshProject } from "../../branches/origin/refresh-project";
import { modelAccess } from "../../connections/model-access";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { noticesOf, settingsOf } from "../../kernel/settings-of";
import { checkHealth } from "../install/check-health";
import { examineForge } from "./examine-forge";
import { examineInstall } from "./examine-install";
import { examineLfs } from "./examine-lfs";
import { examineMcpServers } from "./examine-mcp-servers";
import { examineSigning } from "./examine-signing";
import { examineSubmodules } from "./examine-submodules";
import { examineTools } from "./examine-tools";
import type { Finding } from "./finding";

/** `tokens` is an estimate: a quarter of the characters. */
export type Cost = { characters: number; tokens: number };

export type Examination = {
  ok: boolean;
  checks: Finding[];
  /** Lazy's whole system prompt for a new task on the default branch, and the part of it that is LAZY.md. */
  system_prompt: Cost;
  lazy_md: Cost & { files: ({ path: string } & Cost)[]; left_out: string[]; left_out_count: number };
};

/** The doctor: whether a task could run in this project now, and what its instructions cost. */
export async function examineProject(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<Examination> {
  let { project } = await findProject(engine, caller, input.project, "read");
  const health = await checkHealth(engine);
  const origin = await attempt("Repository", async () => {
    ({ project } = await refreshProject(engine, project));
    if (project.defaultBranch)
      return { status: "ok", message: `The default branch is ${project.defaultBranch}.` };
    return { status: "failed", message: "It has no commits yet. Push a first one." };
  });
  const settings = settingsOf(engine, project);
  const agent = await attempt("Agent", async () => {
    const profile = chooseAgent(settings, { agent: null, model: null, effort: null }, "task");
    if (profile.runner === "connector")
      return { status: "ok", message: `${profile.name} runs on a connector, with its owner's key.` };
    const { access, keyOf } = await modelAccess(engine, project, profile, { ownerId: caller.userId });
    const model =
      { none: "needs no key", scripted: "runs on the scripted model" }[access.kind as string] ??
      `would spend the key of ${keyOf}`;
    return { status: "ok", message: `${profile.name} ${model}.` };
  });
  const instructions = await instructionsOf(engine, project);
  const { left_out, left_out_count } = instructions;
  const verdict = (name: string, status: Finding["status"], problems: string[], fine: string): Finding =>
    problems.length ? { name, status, message: problems.join(" ") } : { name, status: "ok", message: fine };
  const tooLong = `${left_out.join(", ")} did not fit in ${LIMITS.instructionChars.toLocaleString("en-US")} characters. Shorten the files.`;
  const submodules = await examineSubmodules(engine, project);
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: project.id } });
  const checks = [
    verdict("Workers", "failed", health.problems, "A runner with a working sandbox is online."),
    origin,
    ...(link ? [await attempt("Forge", () => examineForge(engine, link))] : []),
    ...(submodules.count || submodules.problems.length
      ? [
          verdict(
            "Submodules",
            "warning",
            submodules.problems,
            `${plural(submodules.count, "submodule")} can be had.`,
          ),
        ]
      : []),
    ...(await examineLfs(engine, project)),
    verdict("Settings", "warning", noticesOf(project), describeValidSettings(project)),
    ...(settings.git.sign ? [await attempt("Signing", () => examineSigning(engine, project))] : []),
    await examineTools(engine, project),
    ...(await examineInstall(engine, project)),
    agent,
    ...(await examineMcpServers(engine, project)),
    verdict(
      "LAZY.md",
      "warning",
      left_out_count ? [tooLong] : [],
      instructions.files.length ? "Every file fits." : "There is none.",
    ),
  ];
  const facts = factsPrompt({
    target: project.defaultBranch ?? "main",
    automation: settings.automation,
    driver: false,
  });
  return {
    ok: checks.every(({ status }) => status !== "failed"),
    checks,
    system_prompt: costOf(
      systemPrompt({ code: "task", branch: "lazy/task", isDriver: false, facts, instructions }),
    ),
    lazy_md: {
      ...costOf(instructionsSection(instructions)),
      files: instructions.files.map(({ path, text }) => ({ path, ...costOf(text) })),
      left_out,
      left_out_count,
    },
  };
}

function describeValidSettings({ settingsToml, configurationToml }: Project): string {
  const texts = [settingsToml.trim() && "lazy.toml", configurationToml.trim() && "the Configuration"];
  const named = texts.filter(Boolean).join(" or ");
  return named
    ? `Nothing is wrong with ${named}.`
    : "The project has none of its own, so the defaults count.";
}

async function attempt(name: string, check: () => Promise<Omit<Finding, "name">>): Promise<Finding> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return { name, status: "failed", message: error.message };
  }
}

async function instructionsOf(engine: Engine, { id, defaultBranch }: Project): Promise<Instructions> {
  const repo = repoOf(engine, id);
  const tip = defaultBranch && (await resolveCommit(repo, branchRef(defaultBranch)));
  return tip ? instructionsAt(repo, tip) : NO_INSTRUCTIONS;
}

function costOf(text: string): Cost {
  const characters = charactersIn(text);
  return { characters, tokens: Math.ceil(characters / 4) };
}
