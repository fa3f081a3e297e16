import { join } from "node:path";
import { teamOf } from "@lazy/core/runner/checkout";
import type { Hook } from "@lazy/core/runner/environment";
import { makeSandboxFolder, removeSandboxFolder } from "@lazy/sandbox/folders";
import { hostMounts } from "@lazy/sandbox/host-mounts";
import { openSandbox } from "@lazy/sandbox/sandbox";
import { certificatesOf } from "../environment/certificates";
import { runHook } from "../environment/run-hook";
import type { Shell } from "../environment/shell";
import type { Tools } from "../environment/tools";
import { createGateway, GATEWAY_PORT } from "../gateway/gateway";
import { createProxy } from "../gateway/proxy";
import { proxyEnvironment } from "../gateway/proxy-environment";
import type { Run } from "../run/run";
import { explainExcess } from "../run/run-disk";
import { AREA_PATHS } from "../worktree/folder";
import { limitsOf } from "../worktree/worktree";

/** An install may outlive the run that began it, so it has no use of that run's transcript, network or signal. */
export type Installing = Pick<Run, "context" | "assignment" | "mask"> &
  Pick<Shell, "transcript" | "signal"> & { hook: Hook; tools: Tools; onRefused(host: string): void };

/**
 * Runs `install` on the files in the `work` of a snapshot's folder, in a sandbox that shares nothing writable with
 * any other. Says what went wrong, if anything.
 */
export async function runInstall(installing: Installing, folder: string): Promise<string | null> {
  const { context, assignment, tools, hook, mask, transcript } = installing;
  const own = Object.entries({ ...AREA_PATHS, tmp: "/tmp" }).map(([name, target]) => ({
    source: join(folder, name),
    target,
    writable: true,
  }));
  for (const { source } of own) await makeSandboxFolder(source);
  const shown = [...tools.mounts, ...(await certificatesOf(context)).mounts, ...hostMounts(context).mounts];
  const sandbox = await openSandbox(
    { mounts: [...own, ...shown], hidden: context.hidden, ...limitsOf(context, assignment.sandbox) },
    context.driver,
  );
  let networkProblem: string | undefined;
  const proxy = createProxy(assignment.sandbox, {
    onRefused: installing.onRefused,
    onProblem: (text) => (networkProblem ??= mask.text(text)),
  });
  const gateway = createGateway([], proxy);
  const tooLarge = new AbortController();
  const unwatch = context.diskWatch.add(
    {
      paths: [folder],
      team: teamOf(assignment.project),
      before: Promise.resolve(0),
      limitFor: () => context.bounds.sandboxBytes,
    },
    (excess) => tooLarge.abort(`automation.install was stopped. ${explainExcess(excess, context.bounds)}`),
  );
  try {
    await sandbox.relay(GATEWAY_PORT, gateway.serve);
    await sandbox.run(tools.homeSettings).exit;
    const variables = Object.fromEntries(assignment.variables.map(({ name, value }) => [name, value]));
    const shell: Shell = {
      sandbox: async () => sandbox,
      env: { ...tools.env, ...variables, ...proxyEnvironment() },
      signal: AbortSignal.any([installing.signal, tooLarge.signal]),
      transcript,
      mask,
    };
    const problem = await runHook(shell, "install", hook);
    await context.diskWatch.check([folder]);
    if (tooLarge.signal.aborted) return tooLarge.signal.reason;
    // Few package managers show why a proxy turned them away.
    return problem && networkProblem ? `${networkProblem}\n${problem}` : problem;
  } finally {
    unwatch();
    await sandbox.close();
    gateway.hangUp();
    await removeSandboxFolder(join(folder, "tmp"));
  }
}
