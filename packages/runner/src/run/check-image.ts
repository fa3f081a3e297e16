import { isListedHost, isPublicAddress } from "@lazy/core/access/addresses";
import type { SandboxSettings } from "@lazy/core/runner/environment";
import { DOCKER_HUB, readImageName } from "@lazy/sandbox/image-name";
import { findSandboxProblem } from "@lazy/sandbox/self-test";
import type { RunnerContext } from "../context";
import { resolveByDns } from "../gateway/proxy-admit";
import { Failure } from "./outcomes";

const refuse = (image: string, why: string) =>
  new Failure("environment", `sandbox.image ${JSON.stringify(image.slice(0, 100))} cannot be used: ${why}`);

/** The engine pulls from the host's network, so a registry is an address like any other that a team types. */
async function checkRegistry(image: string, privateHosts: string[]): Promise<void> {
  const host = readImageName(image)?.registryHost;
  if (!host) throw refuse(image, "write an image's name, such as node:22 or ghcr.io/team/tools:1.");
  if (host === DOCKER_HUB) return;
  const addresses = await resolveByDns(host).catch(() => {
    throw refuse(image, `there is no host ${host}. Check its spelling.`);
  });
  if (addresses.every((address) => isPublicAddress(address) || isListedHost(privateHosts, host, address)))
    return;
  throw refuse(
    image,
    `${host} has a private address. The operator can allow it in LAZY_ALLOW_PRIVATE_HOSTS.`,
  );
}

/** Tests a project's image before its first use, so that a bad one fails its own turn and not the runner. */
export async function checkImage(
  { driver, testedImages }: RunnerContext,
  { image, cpus, private_hosts }: SandboxSettings,
  warn: (text: string) => void,
): Promise<void> {
  if (!driver.ownImage) {
    const unused = [...(image ? ["sandbox.image"] : []), ...(cpus ? ["sandbox.cpus"] : [])];
    for (const key of unused) warn(`${key} has no effect: this runner does not use containers.`);
    return;
  }
  if (!image || image === driver.ownImage) return;
  await checkRegistry(image, private_hosts);
  if (testedImages.has(image)) return;
  const problem = await findSandboxProblem({ driver, image });
  if (!problem) return void testedImages.add(image);
  const ownProblem = await findSandboxProblem({ driver });
  throw ownProblem ? new Failure("no_sandbox", ownProblem) : refuse(image, problem);
}
