import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { Failure, failureOf } from "../failure";
import type { Session } from "../session";
import { readLine } from "./read-line";

type DeployKey = { id: string; public_key: string };

/** Makes a local path absolute. As in git, an address with a colon before its first slash is remote. */
export function absoluteOrigin(origin: string): string {
  if (/^[^/]*:/.test(origin) && !existsSync(origin)) return origin;
  return resolve(origin.replace(/^~(?=\/|$)/, homedir));
}

/** Calls `use` with the key that `--deploy-key` generates, or that `--deploy-key-id` names. */
export async function withDeployKey<T>(
  session: Session,
  options: { deployKey?: boolean; deployKeyId?: string },
  generate: () => Promise<DeployKey>,
  use: (keyId: string | undefined) => Promise<T>,
): Promise<T> {
  if (!options.deployKey) return use(options.deployKeyId);
  const key = await generate();
  await waitUntilAdded(session, key);
  return use(key.id).catch((error: unknown) => {
    throw failureOf(error).adding(`To try the same key again, use --deploy-key-id ${key.id}.`);
  });
}

/**
 * The origin must have the key before Lazy tests it.
 * With no terminal to wait at, the command must be run again.
 */
async function waitUntilAdded({ json }: Session, key: DeployKey): Promise<void> {
  const request = `Add this deploy key to the repository, with write access:\n\n${key.public_key}\n`;
  if (!json && process.stdin.isTTY && (await readLine(`${request}\nPress Enter when it is there.`)) !== null)
    return;
  const message = `${request}\nThen run this command again with --deploy-key-id ${key.id} in place of --deploy-key.`;
  throw new Failure({ code: "deploy_key_needed", message, deploy_key: key });
}
