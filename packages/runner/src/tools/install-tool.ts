import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { messageOf } from "@lazy/core/errors";
import { teamOf } from "@lazy/core/runner/checkout";
import type { Tool } from "@lazy/core/tools/tool";
import { makeSandboxFolder, removeSandboxFolder } from "@lazy/sandbox/folders";
import { openSandbox, SANDBOX_HOME, type Sandbox } from "@lazy/sandbox/sandbox";
import { certificatesOf } from "../environment/certificates";
import { createGateway, GATEWAY_PORT } from "../gateway/gateway";
import { createProxy } from "../gateway/proxy";
import type { Refusal } from "../gateway/proxy-admit";
import { proxyEnvironment } from "../gateway/proxy-environment";
import { createTail } from "../harnesses/output";
import type { Run } from "../run/run";
import { explainExcess } from "../run/run-disk";
import { findMise, MISE, MISE_CONFIG, miseConfig, miseVariables, REPORT, readReport } from "./mise";
import { type Installed, recordInstalled, type Toolset, toolFolder } from "./store";

export const TOOL_HOSTS = "sandbox.tool_hosts";
const LONGEST_MINUTES = 20;
const SHOWN_CHARS = 100_000;
const QUOTED_CHARS = 1500;
/** Lines that say nothing of why an install failed. */
const CHATTER =
  /^(\[\d+ characters cut|mise (by |WARN|█|░|✗|ERROR (Version:|Run with))| {2}\S+@\S+ {2}).*\n?/gm;
const REPORT_CHARS = 1_000_000;

/** What mise said last, and the hosts that the proxy refused. */
export type Failed = { said: string; refusals: Refusal[]; networkProblem?: string };

/** Runs mise for one tool, in a sandbox that has no worktree, no secret and no agent. A failure leaves nothing. */
export async function installTool(run: Run, tool: Tool, runtimes: Toolset): Promise<Installed | Failed> {
  const { context, assignment, signal } = run;
  const { tool_hosts, tool_mirrors, private_hosts, image } = assignment.sandbox;
  const folder = toolFolder(run, tool, runtimes);
  const scratch = await mkdtemp(join(context.dir, "scratch", "tool-"));
  const writable = [
    folder,
    { source: join(scratch, "home"), target: SANDBOX_HOME },
    { source: join(scratch, "tmp"), target: "/tmp" },
  ].map((mount) => ({ ...mount, writable: true }));
  const refusals: Refusal[] = [];
  let networkProblem: string | undefined;
  const proxy = createProxy(
    { allow_hosts: tool_hosts, private_hosts },
    {
      setting: TOOL_HOSTS,
      onRefused: (_, refusal) => refusals.push(refusal),
      onProblem: (text) => (networkProblem ??= text),
    },
  );
  const gateway = createGateway([], proxy);
  const tooSlow = AbortSignal.timeout(LONGEST_MINUTES * 60_000);
  let sandbox: Sandbox | undefined;
  const stop = () => void sandbox?.close();
  let installed: Installed | undefined;
  let tooLarge: string | undefined;
  const unwatch = context.diskWatch.add(
    {
      paths: [folder.source, scratch],
      team: teamOf(assignment.project),
      before: Promise.resolve(0),
      limitFor: () => context.bounds.sandboxBytes,
    },
    (excess) => {
      tooLarge = explainExcess(excess, context.bounds);
      stop();
    },
  );
  try {
    await rm(`${folder.source}.json`, { force: true });
    await removeSandboxFolder(folder.source);
    for (const { source } of writable) await makeSandboxFolder(source);
    const certificates = await certificatesOf(context);
    const mise = findMise();
    const program = mise && context.driver.runsHostPrograms ? [{ source: mise, target: MISE }] : [];
    sandbox = await openSandbox(
      {
        mounts: [...writable, ...runtimes.mounts, ...certificates.mounts, ...program],
        files: { [MISE_CONFIG]: miseConfig(tool, tool_mirrors) },
        hidden: context.hidden,
        memoryBytes: context.memoryBytes,
        cpus: context.cpus,
        image: image ?? undefined,
      },
      context.driver,
    );
    for (const ending of [signal, tooSlow]) ending.addEventListener("abort", stop);
    signal.throwIfAborted();
    await sandbox.relay(GATEWAY_PORT, gateway.serve);
    const env = {
      ...runtimes.env,
      ...certificates.env,
      ...proxyEnvironment(),
      ...miseVariables(folder.target, tool_mirrors),
      RUNTIMES_PATH: runtimes.path.map((entry) => `${entry}:`).join(""),
    };
    const report = await runMise(run, sandbox, env);
    // With no sandbox, mise saw the folder's real place.
    const result = readReport(
      report.replaceAll(sandbox.rewritePaths(folder.target), folder.target),
      folder.target,
    );
    await sandbox.close();
    await context.diskWatch.check([folder.source, scratch]);
    if (tooLarge) throw new Error(tooLarge);
    await recordInstalled(folder, result);
    installed = result;
    return installed;
  } catch (error) {
    const said = tooSlow.aborted ? `It did not finish in ${LONGEST_MINUTES} minutes.` : messageOf(error);
    return { said: tooLarge ?? said, refusals, networkProblem };
  } finally {
    unwatch();
    for (const ending of [signal, tooSlow]) ending.removeEventListener("abort", stop);
    await sandbox?.close();
    gateway.hangUp();
    await removeSandboxFolder(scratch);
    if (!installed) await removeSandboxFolder(folder.source);
  }
}

/** Shows the install in the transcript, and gives mise's report. Throws the end of what it printed. */
async function runMise(
  { transcript, mask }: Run,
  sandbox: Sandbox,
  env: Record<string, string>,
): Promise<string> {
  const decoder = new StringDecoder();
  const tail = createTail(QUOTED_CHARS, mask);
  let room = SHOWN_CHARS;
  let report = "";
  const stderr = (data: Buffer) => {
    const text = decoder.write(data);
    tail.add(text);
    if (room > 0) transcript.add({ type: "output", stream: "stdout", text });
    room -= text.length;
  };
  const stdout = (data: Buffer) => {
    if (report.length < REPORT_CHARS) report += data;
  };
  const script = `PATH=$RUNTIMES_PATH$PATH; ${MISE} install >&2 || exit; ${REPORT}`;
  const command = { argv: ["sh", "-c", script], cwd: "/", env, realPipes: true };
  const { code } = await sandbox.run(command, { stdout, stderr }).exit;
  if (code !== 0) throw new Error(tail.text().replace(CHATTER, "").trim());
  return report;
}
