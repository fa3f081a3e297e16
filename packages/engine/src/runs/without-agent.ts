import type { Assignment } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/lease";
import type { Project, Team } from "@lazy/db/client";
import type { Engine } from "../engine";
import { automationOf, sandboxSettingsOf } from "../settings/for-runner";
import { settingsOf } from "../settings/settings-of";
import { variablesForRunner } from "../variables/variables";
import { assignedProject } from "./checkout";

/** What the assignments of a check and of a preview share: the project's environment, and no turn. */
export async function assignmentWithoutAgent(
  engine: Engine,
  lease: Lease,
  { code, project }: { code: string; project: Project & { team: Team } },
): Promise<Omit<Assignment, "branch">> {
  const settings = settingsOf(engine, project);
  return {
    lease,
    lease_ms: engine.env.leaseMs,
    turn_token: "",
    project: await assignedProject(engine, project),
    // An id of its own gives it a fresh worktree, with none of the agent's ignored files.
    task: { id: lease.run_id, code },
    turn: { sequence: 0, author: settings.identity, read_only: false },
    loose: null,
    rescues: [],
    conversation: null,
    watchdog_ms: 0,
    model: { kind: "none" },
    agent: { harness: "command", model: null, effort: "low", command: [] },
    sandbox: sandboxSettingsOf(engine, project, settings),
    automation: { ...automationOf(settings), pre_turn: null, post_turn: null },
    variables: await variablesForRunner(engine, project.id),
  };
}
