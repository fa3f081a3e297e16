import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Origin } from "@lazy/core/access/origin";
import { type GitOptions, type GitResult, tryGit } from "./run-git";
import { shellQuote } from "./shell-pool";

/** An origin with what it takes to reach it. */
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

/** Runs a git command that talks to the origin, by that origin's protocol and no other. */
export function gitWithRemote(
  repo: string,
  remote: Remote,
  args: string[],
  timeoutMs: number,
): Promise<GitResult> {
  const { origin, pinnedAddress, token } = remote;
  const run = (protocols: string, options: GitOptions = {}) =>
    tryGit(repo, args, { ...options, timeoutMs, env: { ...options.env, GIT_ALLOW_PROTOCOL: protocols } });

  if (origin.kind === "path") return run("file");

  if (origin.kind === "http") {
    const config: [string, string][] = [["http.followRedirects", "false"]];
    if (token) config.push(["http.extraHeader", `Authorization: ${basicAuthorization(token)}`]);
    if (pinnedAddress && pinnedAddress !== origin.host) {
      const address = isIPv6(pinnedAddress) ? `[${pinnedAddress}]` : pinnedAddress;
      config.push(["http.curloptResolve", `${origin.host}:${origin.port}:${address}`]);
    }
    return run("http:https", { config });
  }

  return withSshCommand(repo, remote, (ssh) =>
    run("ssh", { env: { GIT_SSH_COMMAND: ssh.map(shellQuote).join(" "), GIT_SSH_VARIANT: "ssh" } }),
  );
}

export function basicAuthorization(token: string): string {
  return `Basic ${Buffer.from(token.includes(":") ? token : `x-access-token:${token}`).toString("base64")}`;
}

/** Gives `use` the start of a command line that reaches an SSH origin. */
export function withSshCommand<T>(
  repo: string,
  remote: Remote,
  use: (ssh: string[]) => Promise<T>,
): Promise<T> {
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
      ...(pinnedAddress ? [`HostName=${pinnedAddress}`, `HostKeyAlias=${origin.host}`] : []),
    ];
    return use(["ssh", "-F", "/dev/null", ...options.flatMap((option) => ["-o", option])]);
  });
}
