import type { Tool } from "@lazy/core/tools/tool";
import { explainRefusals } from "../gateway/proxy-admit";
import type { Run } from "../run/run";
import { unlessAborted } from "../unless-aborted";
import { type Failed, installTool, TOOL_HOSTS } from "./install-tool";
import { findMise } from "./mise";
import { type Installed, readInstalled, type Toolset, toolFolder } from "./store";

const NO_MISE =
  "This runner has no mise, which installs tools. Install it (https://mise.jdx.dev) in a folder on the PATH of the worker or of `lazy connect`.";

/** By the tool's folder. An install gives null if its own run was cut short. */
const underWay = new Map<string, Promise<Installed | Failed | null>>();

function nextStep(
  { name, source }: Tool,
  { said, refusals, networkProblem }: Failed,
  isTrial: boolean,
): string {
  if (/not found in mise tool registry/.test(said))
    return `Check the name in ${source}: mise's registry (https://mise.jdx.dev/registry.html) has no such tool.`;
  if (said.includes("LAZY_SANDBOX_DISK_MB"))
    return "It needs more room on the disk. Ask the operator for that.";
  if (networkProblem) return networkProblem;
  if (refusals.length)
    return `If the name and version are right, a refused download is the cause. ${explainRefusals(refusals, TOOL_HOSTS)}`;
  if (/certificate|UnknownIssuer/i.test(said))
    return "The download's certificate is not trusted. If your network has an authority of its own, ask the operator to name it in NODE_EXTRA_CA_CERTS.";
  return `Check the name and version in ${source}: \`mise ls-remote ${name}\` lists those that exist.${isTrial ? "" : " The next turn tries again."}`;
}

function explain({ assignment }: Run, tool: Tool, failed: Failed): string {
  const { name, version, source } = tool;
  return `${name} ${version}, which ${source} asks for, could not be installed. ${nextStep(tool, failed, assignment.kind === "trial")}\n${failed.said}`;
}

/** The tool, or why it is missing. Runs that need it at the same time share one install, and its failure. */
export async function ensureTool(run: Run, tool: Tool, runtimes: Toolset): Promise<Installed | string> {
  const { context, transcript, signal } = run;
  const folder = toolFolder(run, tool, runtimes);
  const label = `${tool.name} ${tool.version}`;
  const install = async () => {
    // Another run may have installed the tool since the check below.
    const kept = await readInstalled(folder);
    if (kept) return kept;
    transcript.notice("info", `Installing tools: ${label}`);
    const result = await installTool(run, tool, runtimes);
    return signal.aborted ? null : result;
  };
  let result: Installed | Failed | null = await readInstalled(folder);
  if (!result && !findMise() && context.driver.runsHostPrograms)
    return `${label}, which ${tool.source} asks for, is not installed. ${NO_MISE}`;
  while (!result) {
    signal.throwIfAborted();
    const other = underWay.get(folder.source);
    if (other)
      transcript.notice("info", `Installing tools: waiting for ${label}, which another run installs`);
    const own = other ?? install().finally(() => underWay.delete(folder.source));
    underWay.set(folder.source, own);
    result = await (other ? unlessAborted(other, signal) : own);
  }
  return "said" in result ? explain(run, tool, result) : result;
}
