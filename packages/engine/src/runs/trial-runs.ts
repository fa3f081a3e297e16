import { LazyError } from "@lazy/core/errors";
import { afterEnd, UNSTARTED } from "@lazy/core/runner/trial-stages";
import type { Project } from "@lazy/db/client";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { projectServers } from "../connections/mcp-access";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { settingsOf } from "../kernel/settings-of";
import type { AgentlessRules } from "./agentless";
import { commonAssignment } from "./common-assignment";
import { addTrialOutput, changeStages } from "./trial-progress";

export async function defaultTip(
  engine: Engine,
  { id, defaultBranch: branch }: Project,
): Promise<{ branch: string; commit: string }> {
  const commit = branch && (await resolveCommit(repoOf(engine, id), branchRef(branch)));
  if (branch && commit) return { branch, commit };
  throw new LazyError(
    "empty_repository",
    "The repository has no commits yet, so there is nothing to try. Push a first commit.",
  );
}

/** The runner's side of a trial. */
export const TRIAL_RUNS: AgentlessRules = {
  isRetried: true,
  cutShort: "The trial was cut short. Try again.",

  async assign(engine, lease, saved) {
    // The branch may have moved while the trial was queued, and `lazy.toml` with it.
    const { branch, commit } = await defaultTip(engine, saved);
    const where = { id: lease.run_id };
    const { toml, configurationToml, operatorAddresses } = await engine.db.trial.findUniqueOrThrow({ where });
    const project =
      toml === null ? saved : { ...saved, configurationToml: configurationToml ?? "", operatorAddresses };
    const data = { branch, commit, configurationToml: project.configurationToml };
    await engine.db.trial.update({ where, data, select: { id: true } });
    const settings = settingsOf(engine, project);
    const { accept_check, accept_check_timeout } = settings.automation;
    const commands = Object.entries(settings.mcp).filter(([, { command }]) => command);
    return {
      ...(await commonAssignment(engine, lease, project, settings)),
      kind: "trial",
      branch: { name: branch, head: commit, floor: commit, target: branch, target_head: commit },
      loose: null,
      rescues: [],
      commit,
      task_code: "trial",
      author: settings.identity,
      check: accept_check ? { command: accept_check, timeout_s: accept_check_timeout } : null,
      mcp_servers: await projectServers(engine, project, Object.fromEntries(commands)),
    };
  },

  onOutput: addTrialOutput,

  async onRetry({ tx }, id) {
    const data = { stages: UNSTARTED, outputChars: 0, output: { deleteMany: {} } };
    await tx.trial.update({ where: { id }, data, select: { id: true } });
  },

  onEnd: (change, id) => changeStages(change, id, (stages) => afterEnd(stages, "failed", change.now)),
};
