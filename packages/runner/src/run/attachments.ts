import { chmod, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { attachmentName } from "@lazy/core/attachments/names";
import { ATTACHMENTS_PATH } from "@lazy/core/attachments/views";
import { isLazyError } from "@lazy/core/errors";
import { deliveryPrompt } from "@lazy/core/prompts/attachments-prompt";
import type { PromptAttachments } from "@lazy/core/runner/attachments";
import { transferEach } from "@lazy/git/hashed-files";
import { fetchServer } from "@lazy/network/fetch-server";
import type { Picture } from "../harnesses/harness";
import { createMutex } from "../mutex";
import { failureIn } from "../server-calls";
import { HANDOVER, type Worktree } from "../worktree/worktree";
import type { TurnRun } from "./run";

const FILES = "attachments";
const PICTURES = "pictures";
export const ATTACHMENTS_DIR = `${HANDOVER}/${FILES}`;

/** The agent's folder of attachments. It lies in the handover, which every sandbox sees change and cannot write. */
export type Attachments = {
  /** Makes the folder hold the task's files, and gives the pictures that go with the prompt. */
  fetch(given: PromptAttachments | undefined): Promise<Picture[]>;
  /** The prompt, with where its files are and which of them are `shown`. */
  explain(prompt: string, given: PromptAttachments | undefined, shown: Picture[]): Promise<string>;
};

export function createAttachments(
  { context, assignment, transcript, signal }: TurnRun,
  { handover, box }: Worktree,
): Attachments {
  const mutex = createMutex();
  /** The id of each file in the handover, by its path there. */
  const fetched = new Map<string, string>();
  let downloads = 0;

  /** A file gets its name only once it is whole. One that has just been removed from the task is left out. */
  async function download(path: string, id: string): Promise<void> {
    const url = `${context.serverUrl}${ATTACHMENTS_PATH}/${id}${path.startsWith(PICTURES) ? "?picture" : ""}`;
    const headers = { authorization: `Bearer ${assignment.turn_token}` };
    const partial = join(handover, `.download-${downloads++}`);
    try {
      await context.repeat(async () => {
        const response = await fetchServer(url, { headers, signal, redirect: "error" });
        if (response.ok) return writeFile(partial, response.body ?? "");
        const words = `The server, or a proxy before it, answered the download of an attachment with ${response.status}.`;
        throw await failureIn(response, words);
      }, signal);
    } catch (error) {
      if (!isLazyError(error, "not_found")) throw error;
      return transcript.notice("warning", `The server no longer has ${path}, so the agent does not get it.`);
    }
    await chmod(partial, 0o444);
    await rename(partial, join(handover, path));
    fetched.set(path, id);
  }

  async function fetchAll({
    files = [],
    pictures = [],
  }: Partial<PromptAttachments> = {}): Promise<Picture[]> {
    for (const folder of [FILES, PICTURES]) {
      await mkdir(join(handover, folder), { recursive: true });
      await chmod(join(handover, folder), 0o755);
    }
    // A connector does not rely on the server for what is written to its disk. Codex tells a type by the extension.
    const copies = pictures.map((one) => ({
      ...one,
      path: `${PICTURES}/${attachmentName(`${one.id}.${one.type.replace("image/", "")}`)}`,
    }));
    const wanted = new Map([
      ...files.map(({ id, name }) => [`${FILES}/${attachmentName(name)}`, id] as const),
      ...copies.map(({ id, path }) => [path, id] as const),
    ]);
    for (const [path, id] of fetched) {
      if (wanted.get(path) === id) continue;
      await rm(join(handover, path), { force: true });
      fetched.delete(path);
    }
    await transferEach(
      [...wanted].filter(([path]) => !fetched.has(path)),
      ([path, id]) => download(path, id),
    );
    return Promise.all(
      copies
        .filter(({ path }) => fetched.has(path))
        .map(async ({ name, type, path }) => ({
          name,
          type,
          path: `${HANDOVER}/${path}`,
          base64: await readFile(join(handover, path), "base64"),
        })),
    );
  }

  return {
    fetch: (given) => mutex("attachments", () => fetchAll(given)),
    async explain(prompt, given, shown) {
      if (!given?.are_named) return prompt;
      return `${prompt}\n${deliveryPrompt((await box.sandbox()).rewritePaths(ATTACHMENTS_DIR), shown)}\n`;
    },
  };
}
