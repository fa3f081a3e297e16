import { createEngine } from "@lazy/engine/engine";
import { findDatabaseProblems } from "@lazy/engine/install/check-health";
import { startControl } from "@lazy/engine/jobs/start-control";
import type { Role } from "./role";

export async function startControlRole(env: NodeJS.ProcessEnv): Promise<Role> {
  const engine = createEngine(env);
  const control = startControl(engine);
  return {
    findProblems: () => findDatabaseProblems(engine),
    async stop() {
      await control.stop();
      await engine.close();
    },
  };
}
