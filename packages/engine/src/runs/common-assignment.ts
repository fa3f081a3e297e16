import type { CommonAssignment } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/lease";
import type { Settings } from "@lazy/core/settings/schema";
import type { Project, Team } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";
import { variablesForRunner } from "../kernel/project-variables";
import { assignedProject } from "./checkout";
import { automationOf, sandboxSettingsOf } from "./runner-settings";

/** The project's environment, which is the same for every kind of run. */
export async function commonAssignment(
  engine: Engine,
  lease: Lease,
  project: Project & { team: Team },
  settings: Settings,
): Promise<CommonAssignment> {
  const [assigned, variables] = await Promise.all([
    assignedProject(engine, project),
    variablesForRunner(engine, project.id),
  ]);
  return {
    lease,
    lease_ms: engine.env.leaseMs,
    project: assigned,
    sandbox: sandboxSettingsOf(engine, project, settings),
    automation: automationOf(project, settings),
    variables,
  };
}
