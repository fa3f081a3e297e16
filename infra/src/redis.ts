import { tmpdir } from "node:os";
import { Problem } from "./problem";
import { startChild } from "./processes/child";
import { freePort } from "./processes/ports";
import { findProgram } from "./programs/find";

/** A Redis on a free loopback port that keeps nothing on disk, for tests. */
export async function startRedis(): Promise<{ url: string; stop(): Promise<void> }> {
  const program = findProgram("redis-server", "valkey-server");
  if (!program) throw new Problem("Redis is not installed. `npm test` installs it.");
  const port = await freePort();
  const settings = { port, bind: "127.0.0.1", save: "", "maxmemory-policy": "noeviction" };
  return new Promise((resolve, reject) => {
    const redis = startChild({
      command: [program, ...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`])],
      cwd: tmpdir(),
      onLine(line) {
        if (!/ready to accept connections/i.test(line)) return;
        resolve({ url: `redis://127.0.0.1:${port}`, stop: () => redis.stop(5000) });
      },
    });
    redis.ended.then(() => reject(new Problem(`Redis did not start:\n${redis.tail()}`)));
  });
}
