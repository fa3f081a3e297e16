import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { type Child, startChild } from "@lazy/infra/processes/child";
import { CADDY } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { DEPLOY, type Service } from "./compose";

/** The proxy's configuration as Caddy itself reads it, from the files that the service mounts. */
export async function readProxyConfig(
  { environment, volumes = [] }: Service,
  scratch: string,
): Promise<string> {
  await ensurePrograms([CADDY]);
  const etc = mkdtempSync(join(scratch, "caddy-"));
  for (const { source, target } of volumes.filter(({ target }) => /(Caddyfile|\.caddy)$/.test(target)))
    cpSync(join(DEPLOY, basename(source)), target.replace("/etc/caddy", etc));
  const env = { ...environment, PATH: process.env.PATH, HOME: etc };
  return (await promisify(execFile)("caddy", ["adapt", "--config", join(etc, "Caddyfile")], { env })).stdout;
}

/** Runs the proxy on loopback. `innerPort` takes the place of 8080, and `webPorts` that of Docker's name server. */
export async function startProxy(
  service: Service,
  { scratch, innerPort, webPorts }: { scratch: string; innerPort: number; webPorts: number[] },
): Promise<{ child: Child; rootCertificate: string }> {
  const config = JSON.parse(await readProxyConfig(service, scratch), (_key, value) => {
    if (value?.listen) {
      const listen = value.listen.map((at: string) => `127.0.0.1${at === ":8080" ? `:${innerPort}` : at}`);
      return { ...value, listen, automatic_https: { ...value.automatic_https, disable_redirects: true } };
    }
    if (value?.dynamic_upstreams?.name !== "web") return value;
    const upstreams = webPorts.map((port) => ({ dial: `127.0.0.1:${port}` }));
    return { ...value, dynamic_upstreams: undefined, upstreams };
  });
  config.admin = { disabled: true };
  // Caddy signs for localhost by itself, and would add its authority to the machine's trusted ones.
  config.apps.pki = { certificate_authorities: { local: { install_trust: false } } };
  const file = join(scratch, "caddy.json");
  writeFileSync(file, JSON.stringify(config));
  const env = { PATH: process.env.PATH, HOME: scratch, XDG_DATA_HOME: scratch, XDG_CONFIG_HOME: scratch };
  return {
    child: startChild({ command: ["caddy", "run", "--config", file], env }),
    rootCertificate: join(scratch, "caddy/pki/authorities/local/root.crt"),
  };
}
