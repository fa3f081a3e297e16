import { join } from "node:path";
import { packageProgram, ROOT } from "@lazy/infra/paths";

/** Node's arguments for each of Lazy's processes. */
export type Programs = { web(port: number): string[]; worker: string[] };

/** What `npm start` runs. */
export const BUILT: Programs = {
  web: (port) => [packageProgram("next"), "start", "--hostname", "127.0.0.1", "--port", String(port)],
  worker: [join(ROOT, "apps/worker/dist/main.js")],
};
