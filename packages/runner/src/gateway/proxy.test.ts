import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openSandbox, type Sandbox } from "@lazy/sandbox/sandbox";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createGateway, GATEWAY_PORT, GATEWAY_URL, type Gateway } from "./gateway";
import { createProxy } from "./proxy";
import { proxyEnvironment } from "./proxy-environment";

const registry = createServer(async (request, response) => {
  if (request.url === "/hang") return void hanging.push(request.socket);
  if (request.url === "/drop") return void request.socket.destroy();
  if (request.url === "/large") return void response.end(Buffer.alloc(5_000_000));
  let bytes = 0;
  for await (const chunk of request) bytes += chunk.length;
  response.end(`${request.method} ${request.headers.host?.split(":")[0]} ${request.url} ${bytes}`);
});
const hanging: { readableEnded: boolean; destroyed: boolean }[] = [];
const lookedUp: string[] = [];
const refused: string[] = [];
let port: number;
let sandbox: Sandbox;
let gateway: Gateway;

beforeAll(async () => {
  await once(registry.listen(0, "127.0.0.1"), "listening");
  port = (registry.address() as AddressInfo).port;
  const allow_hosts = ["*.operator.test", "listed.test", "tenant.test", "gone.test"].map((host) => ({
    pattern: `${host}:${port}`,
    set_by_operator: host.includes("operator"),
  }));
  const resolve = async (host: string) => {
    lookedUp.push(host);
    if (host === "gone.test") throw Object.assign(new Error(), { code: "ENOTFOUND" });
    return ["127.0.0.1"];
  };
  const settings = { allow_hosts, private_hosts: ["listed.test"] };
  gateway = createGateway([], createProxy(settings, { resolve, onRefused: (host) => refused.push(host) }));
  sandbox = await openSandbox({ mounts: [], hosts: ["db"] });
  await sandbox.relay(GATEWAY_PORT, gateway.serve);
});
afterAll(async () => {
  await sandbox.close();
  registry.close();
});

async function sh(script: string) {
  let output = "";
  const add = (data: Buffer) => (output += data);
  const env = { ...proxyEnvironment(["db"]), HOME: "/dev/shm" };
  await sandbox.run({ argv: ["sh", "-c", script], env }, { stdout: add, stderr: add }).exit;
  return output;
}

test.each([
  ["a plain request", "curl -sS"],
  ["a tunnel", "curl -sS --proxytunnel"],
])("%s reaches allowed hosts only, and is told why not", async (_, curl) => {
  const upload = `head -c 3000000 /dev/zero | ${curl} --data-binary @-`;
  expect(await sh(`${upload} 'http://a.operator.test:${port}/x?y'`)).toBe(
    "POST a.operator.test /x?y 3000000",
  );
  expect(await sh(`${curl} http://listed.test:${port}/large | wc -c`)).toBe("5000000\n");
  const answer = (host: string) => sh(`${curl} -i http://${host}/`);
  expect(await answer(`other.test:${port}`)).toMatch(/403 .*sandbox.allow_hosts, in Settings, Configuration/);
  expect(await answer(`tenant.test:${port}`)).toMatch(/403 .*private address/);
  expect(await answer(`gone.test:${port}`)).toMatch(/502 .*ENOTFOUND/);
  expect(lookedUp).not.toContain("other.test");
  expect(refused).toEqual([`other.test:${port}`, `tenant.test:${port}`]);

  const waiting = sh(`${curl} http://listed.test:${port}/hang`);
  await expect.poll(() => hanging).toHaveLength(1);
  const [socket] = hanging.splice(0);
  gateway.hangUp();
  await waiting;
  await expect.poll(() => socket?.destroyed).toBe(true);
});

test("a request cannot name another site than the allowed one, and a dropped one is a 502", async () => {
  expect(await sh(`curl -s -H 'Host: other.test' http://listed.test:${port}/`)).toBe("GET listed.test / 0");
  expect(await sh(`curl -si http://listed.test:${port}/drop`)).toMatch(/502 .*no answer/);
});

test("npm and git use the proxy, and the gateway and services are reached without it", async () => {
  const other = `other.test:${port}`;
  expect(await sh(`npm view left-pad --no-update-notifier --registry https://${other}`)).toContain("403");
  expect(await sh(`git ls-remote http://${other}/repo.git`)).toContain("sandbox.allow_hosts");
  for (const url of [GATEWAY_URL, `http://db:${GATEWAY_PORT}`, `http://localhost:${GATEWAY_PORT}`])
    expect(await sh(`curl -s ${url}`)).toContain("gateway does not offer this");
});
