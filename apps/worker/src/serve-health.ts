import { once } from "node:events";
import { createServer } from "node:http";
import type { Role } from "./role";

/** Answers any request with the worker's health. On loopback only, because a check launches a sandbox. */
export async function serveHealth(port: number, roles: Role[]): Promise<void> {
  const server = createServer(async (_request, response) => {
    const problems = (await Promise.all(roles.map((role) => role.findProblems()))).flat();
    const ok = problems.length === 0;
    response.writeHead(ok ? 200 : 503, { "content-type": "application/json" });
    response.end(JSON.stringify({ ok, problems }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: Error) => {
    throw new Error(`The worker cannot listen on LAZY_HEALTH_PORT: ${error.message}. Choose another port.`);
  });
}
