import { LazyError, messageOf } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import { formatLease, LEASE_HEADER } from "@lazy/core/runner/lease-refs";
import { gitNetworkConfig } from "@lazy/network/for-git";
import { isOwnNetwork, proxyFor, targetOf } from "@lazy/network/proxies";
import type { RunnerContext } from "../context";
import { certificatesOf } from "../environment/certificates";
import { connectLfsServer, type LfsServer } from "../lfs/lfs-server";
import { hostGit } from "./host-git";

const REFUSED =
  /returned error: 4\d\d|HTTP 4\d\d|remote rejected|could not read Username|Authentication failed/;

/** An earlier try is still at work on the ref, or was killed there. The server clears such a lock in time. */
const CONTENDED = /cannot lock ref .*(File exists|but expected|reference already exists)/;

/** The project's repository on the server. Its calls ride out an outage. */
export type Remote = {
  fetch(gitDir: string, refspecs: string[]): Promise<void>;
  push(gitDir: string, refspecs: string[]): Promise<void>;
  lfs: LfsServer;
};

/** `signal` cuts a fetch short. It never cuts a push, which carries work. */
export function connectRemote(
  context: RunnerContext,
  { lease, project }: Pick<Assignment, "lease" | "project">,
  signal?: AbortSignal,
): Remote {
  const url = context.serverUrl + project.git_path;
  const signed = { Authorization: `Bearer ${context.token}`, [LEASE_HEADER]: formatLease(lease) };
  const config = {
    "http.extraHeader": `Authorization: ${signed.Authorization}`,
    "http.extraHeader#2": `${LEASE_HEADER}: ${signed[LEASE_HEADER]}`,
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
  };
  const target = targetOf(new URL(url));
  const proxy = isOwnNetwork(target) ? null : proxyFor(target);
  const call = (gitDir: string, args: string[], signal?: AbortSignal) =>
    context.repeat(async () => {
      const bundle = target.isSecure || proxy ? (await certificatesOf(context)).file : null;
      const network = Object.fromEntries(gitNetworkConfig(proxy, bundle));
      await hostGit(gitDir, args, { config: { ...config, ...network }, signal }).catch((error) => {
        const message = messageOf(error);
        throw REFUSED.test(message) && !CONTENDED.test(message) ? new LazyError("forbidden", message) : error;
      });
    }, signal);
  return {
    fetch: (gitDir, refspecs) =>
      call(
        gitDir,
        ["fetch", "-q", "--prune", "--no-tags", "--no-write-fetch-head", url, ...refspecs],
        signal,
      ),
    push: (gitDir, refspecs) => call(gitDir, ["push", "-q", "--force", url, ...refspecs]),
    lfs: connectLfsServer(context.repeat, url, signed, signal),
  };
}
