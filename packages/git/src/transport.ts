import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { isIPv6, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Origin } from "@lazy/core/access/origin";
import { trustedBundle } from "@lazy/network/authorities";
import { tunnel } from "@lazy/network/dial";
import { diagnoseGit, gitNetworkConfig } from "@lazy/network/for-git";
import { UNRESOLVED } from "@lazy/network/pin";
import { networkProblemIn } from "@lazy/network/problems";
import { proxyFor, targetOf } from "@lazy/network/proxies";
import type { GitResult } from "./git-result";
import { type GitOptions, tryGit } from "./run-git";
import { kill, type ProgramResult, shellQuote } from "./shell-pool";
import { withLocalPort } from "./ssh-tunnel";
import {
  CURL_STALL_CONFIG,
  type StallWatch,
  watchConnecting,
  watchProgress,
  withoutProgress,
} from "./stalls";

/** An origin with its credentials. */
export type Remote = {
  origin: Origin;
  /** The address that passed the address rule. Connecting there defeats a DNS answer that changes. */
  pinnedAddress: string | null;
  token: string | null;
  privateKey: string | null;
};

export async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "lazy-git-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs a git command that talks to the origin, by that origin's protocol and no other. A transfer must ask for `--progress`. */
export async function gitWithRemote(
  repo: string,
  remote: Remote,
  args: string[],
  timeoutMs: number,
): Promise<GitResult> {
  const { origin, pinnedAddress, token } = remote;
  const run = async (protocols: string, options: GitOptions = {}, watch?: StallWatch): Promise<GitResult> => {
    const env = { ...options.env, GIT_ALLOW_PROTOCOL: protocols };
    const result = await tryGit(repo, args, { ...options, timeoutMs, env, signal: watch?.signal }).finally(
      watch?.stop,
    );
    const timedOut = result.timedOut || result.stderr.includes("Operation too slow");
    return { ...result, timedOut, stderr: withoutProgress(result.stderr) };
  };

  if (origin.kind === "path") return run("file");

  if (origin.kind === "http") {
    const config: [string, string][] = [["http.followRedirects", "false"], ...CURL_STALL_CONFIG];
    if (token) config.push(["http.extraHeader", `Authorization: ${basicAuthorization(token)}`]);
    if (pinnedAddress && ![origin.host, UNRESOLVED].includes(pinnedAddress)) {
      const address = isIPv6(pinnedAddress) ? `[${pinnedAddress}]` : pinnedAddress;
      config.push(["http.curloptResolve", `${origin.host}:${origin.port}:${address}`]);
    }
    const target = targetOf(new URL(origin.address));
    const proxy = proxyFor(target);
    if (!proxy && pinnedAddress === UNRESOLVED) return notFound(origin.host);
    return inScratchFolder(async (folder) => {
      const bundle = target.isSecure || proxy ? trustedBundle() : null;
      const bundleFile = join(folder, "authorities.pem");
      if (bundle) await writeFile(bundleFile, bundle);
      config.push(...gitNetworkConfig(proxy, bundle && bundleFile));
      const env = { GIT_TRACE_CURL: join(folder, "trace"), GIT_TRACE_CURL_NO_DATA: "1" };
      const result = await run("http:https", { config, env }, watchConnecting(env.GIT_TRACE_CURL));
      if (result.code === 0 || result.timedOut) return result;
      const problem = await diagnoseGit(result.stderr, target, proxy, pinnedAddress);
      return problem ? { ...result, stderr: problem.forTenant } : result;
    });
  }

  return withSshCommand(repo, remote, async (ssh, folder) => {
    const pidFile = join(folder, "pid");
    const command = `echo $$ >${shellQuote(pidFile)}; exec ${ssh.map(shellQuote).join(" ")}`;
    const watch = watchProgress();
    const result = await run(
      "ssh",
      {
        env: { GIT_SSH_COMMAND: command, GIT_SSH_VARIANT: "ssh" },
        // A small pack would be unpacked, which shows no progress.
        config: [["fetch.unpackLimit", "1"]],
        onStderr: watch.onStderr,
      },
      watch,
    );
    // The ssh process would outlive git for as long as the origin holds the connection.
    const pid = result.timedOut && Number(await readFile(pidFile, "utf8").catch(() => 0));
    if (pid) kill(pid);
    return result;
  });
}

function unsent(stderr: string): GitResult {
  return { code: 128, stdout: Buffer.alloc(0), stderr, truncated: false, timedOut: false };
}

const notFound = (host: string) => unsent(`Could not resolve host: ${host}`);

export function basicAuthorization(token: string): string {
  return `Basic ${Buffer.from(token.includes(":") ? token : `x-access-token:${token}`).toString("base64")}`;
}

/** Gives `use` the start of a command line that reaches an SSH origin. */
export function withSshCommand<T extends ProgramResult>(
  repo: string,
  remote: Remote,
  use: (ssh: string[], folder: string) => Promise<T>,
): Promise<T | GitResult> {
  const { origin, pinnedAddress, privateKey } = remote;
  if (origin.kind !== "ssh") throw new Error("The origin is not reached by SSH.");
  return inScratchFolder(async (folder) => {
    const keyFile = join(folder, "key");
    if (privateKey) await writeFile(keyFile, privateKey, { mode: 0o600 });
    // Only the project's own key is offered, never one of the host's user.
    const options = [
      "BatchMode=yes",
      "ConnectTimeout=15",
      "IdentitiesOnly=yes",
      "IdentityAgent=none",
      `IdentityFile=${privateKey ? `"${keyFile}"` : "none"}`,
      "StrictHostKeyChecking=accept-new",
      `UserKnownHostsFile="${join(repo, "known_hosts")}"`,
      "LogLevel=ERROR",
    ];
    const run = (way: string[]) =>
      use(["ssh", "-F", "/dev/null", ...[...options, ...way].flatMap((option) => ["-o", option])], folder);
    const { host, port } = origin;
    // The name under which the host's key is known, with a proxy or without.
    const alias = `HostKeyAlias=${pinnedAddress || port === 22 ? host : `[${host}]:${port}`}`;
    const target = { host, port, isSecure: true };
    const proxy = proxyFor(target);
    const way = proxy && (await tunnel(proxy, target).catch(networkProblemIn));
    if (way instanceof Socket)
      return withLocalPort(way, (local) => run(["HostName=127.0.0.1", `Port=${local}`, alias]));
    if (pinnedAddress === UNRESOLVED) return way ? unsent(way.forTenant) : notFound(host);
    // Many proxies carry only HTTPS, on networks that let SSH out by itself.
    const result = await run(pinnedAddress ? [`HostName=${pinnedAddress}`, alias] : []);
    const isCutOff = /ssh: (connect to host|Could not resolve)/.test(result.stderr);
    return way && isCutOff ? { ...result, stderr: way.forTenant } : result;
  });
}
