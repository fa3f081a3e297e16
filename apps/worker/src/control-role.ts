import { createEngine } from "@lazy/engine/engine";
import { startControl } from "@lazy/engine/jobs/start-control";
import { startPreviews } from "@lazy/engine/previews/listener";

export async function startControlRole(env: NodeJS.ProcessEnv): Promise<{ stop(): Promise<void> }> {
  const engine = createEngine(env);
  const previews = engine.env.previews && (await startPreviews(engine, engine.env.previews));
  const control = startControl(engine);
  return {
    async stop() {
      previews?.stop();
      await control.stop();
      await engine.close();
    },
  };
}
