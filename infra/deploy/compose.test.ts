// @module-tag long

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isOwnNetwork, targetOf } from "@lazy/network/proxies";
import { readServices, type Service } from "@lazy/testkit/production/compose";
import { readProxyConfig } from "@lazy/testkit/production/proxy";
import { expect, onTestFinished, test } from "vitest";

const NEEDED = {
  LAZY_DOMAIN: "lazy.example.com",
  POSTGRES_PASSWORD: "the-database-password",
  LAZY_SECRET_KEY: "the-secret-key",
  LAZY_RUNNER_TOKEN: "the-runner-token",
};
const PREVIEWS = {
  COMPOSE_FILE: "compose.yaml:compose.previews.yaml",
  PREVIEW_DOMAIN: "preview.example.net",
  PREVIEW_CERTIFICATE: "/srv/certificate",
};

const those = (services: Record<string, Service>, pattern: RegExp) =>
  Object.keys(services).filter((name) => pattern.test(JSON.stringify(services[name])));

test("no service is privileged or sees Docker, and only turn workers are less confined than usual", async () => {
  const services = await readServices({ ...NEEDED, ...PREVIEWS });
  expect(those(services, /privileged|cap_add|docker\.sock|"(pid|network_mode|devices)"/)).toEqual([]);
  expect(those(services, /unconfined/)).toEqual(["turns"]);
  expect(those(services, /"cap_drop":\["ALL"\].*no-new-privileges/)).toEqual(["control", "turns", "web"]);
  expect(those(services, /"published"/)).toEqual(["proxy"]);
  expect(services.proxy.ports?.map(({ published }) => published)).toEqual(["80", "443"]);
});

test("any number of turn workers get no key, no repository and no way to the database", async () => {
  const services = await readServices({ ...NEEDED, TURN_WORKERS: "7" });
  expect(services.turns.deploy?.replicas).toBe(7);
  expect(those(services, /the-secret-key|"repositories"/)).toEqual(["control", "web"]);
  expect(those(services, /the-database-password/)).toEqual(["control", "postgres", "web"]);
  expect(Object.keys(services.turns.networks).filter((name) => name in services.postgres.networks)).toEqual(
    [],
  );
});

test("a proxy and the folder of authorities reach each of Lazy's services, and workers still dial the server directly", async () => {
  const services = await readServices({
    ...NEEDED,
    HTTPS_PROXY: "secure.example",
    http_proxy: "plain.example",
  });
  for (const given of [
    /"HTTPS_PROXY":"secure.example"/,
    /"HTTP_PROXY":"plain.example"/,
    /ca-certificates\/lazy/,
  ])
    expect(those(services, given)).toEqual(["control", "turns", "web"]);
  expect(isOwnNetwork(targetOf(new URL(services.turns.environment.LAZY_URL)))).toBe(true);
});

test("a build gets the proxy, in lower case too for apt, and Podman's file unmasks only the turn workers", async () => {
  const COMPOSE_FILE = "compose.yaml:compose.podman.yaml";
  const services = await readServices({ ...NEEDED, COMPOSE_FILE, HTTP_PROXY: "plain.example" });
  expect(those(services, /"args":[^}]*"http_proxy":"plain.example"/)).toEqual(["control", "turns", "web"]);
  expect(those(services, /seccomp=unconfined.*unmask=ALL/)).toEqual(["turns"]);
});

test.each(Object.keys(NEEDED))("without %s, Compose refuses and says where it goes", async (name) => {
  await expect(readServices({ ...NEEDED, [name]: "" })).rejects.toThrow(
    new RegExp(`${name}.*put it in .env`),
  );
});

test("previews are off until asked for, and then their host and its subdomains go to the control worker", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-proxy-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const without = await readServices(NEEDED);
  expect(those(without, /preview/i)).toEqual([]);
  expect(await readProxyConfig(without.proxy, scratch)).not.toContain("control");

  const services = await readServices({ ...NEEDED, ...PREVIEWS });
  expect(those(services, /LAZY_PREVIEW_/)).toEqual(["control"]);
  const { LAZY_PREVIEW_PORT, LAZY_PREVIEW_URL } = services.control.environment;
  expect(LAZY_PREVIEW_URL).toBe("https://preview.example.net");
  const { routes } = JSON.parse(await readProxyConfig(services.proxy, scratch)).apps.http.servers.srv0;
  const route = routes.find((one) => JSON.stringify(one).includes(`"dial":"control:${LAZY_PREVIEW_PORT}"`));
  expect(route.match[0].host.sort()).toEqual(["*.preview.example.net", "preview.example.net"]);
});
