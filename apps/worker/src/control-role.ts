import { createEngine } from "@lazy/engine/engine";
import { startControl } from "@lazy/engine/jobs/start-control";

export async function startControlRole(env: NodeJS.ProcessEnv): Promise<{ stop(): Promise<void> }> {
  const engine = createEngine(env);
  const control = startControl(engine);
  return {
    async stop() {
      await control.stop();
      await engine.close();
    },
  };
}
