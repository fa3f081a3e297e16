import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { whyNotAttachable, whyTooMany } from "@lazy/core/attachments/refusals";
import { ATTACHMENTS_PATH, type UploadView } from "@lazy/core/attachments/views";
import type { ErrorBody } from "@lazy/core/errors";
import { oneLine } from "@lazy/core/text/harmless";
import { Failure, invalid } from "../failure";
import { signedFetch } from "../server/connect";
import type { Target } from "../server/target";
import type { Session } from "../session";
import { whyUnreadable } from "./read-text";

const unreadable =
  (path: string) =>
  (error: unknown): never => {
    throw invalid(`${oneLine(path)} cannot be attached: ${whyUnreadable(error)}. Give the path of a file.`);
  };

async function checkAttachable(path: string): Promise<void> {
  const name = oneLine(path);
  const found = await stat(path).catch(unreadable(path));
  if (!found.isFile() && !found.isDirectory())
    throw invalid(`${name} is not a regular file. Save it as one, and attach that.`);
  const refusal = whyNotAttachable({ name, bytes: found.isDirectory() ? "folder" : found.size });
  if (refusal) throw invalid(refusal);
}

export async function uploadFile(
  target: Target,
  project: string,
  path: string,
  name = basename(path),
): Promise<UploadView> {
  await checkAttachable(path);
  const body = await readFile(path).catch(unreadable(path));
  const url = `${target.server}${ATTACHMENTS_PATH}?${new URLSearchParams({ project, name })}`;
  const response = await signedFetch(target, fetch)(url, { method: "PUT", body });
  const answer = (await response.json()) as UploadView | { error: ErrorBody };
  if ("error" in answer) throw new Failure(answer.error);
  return answer;
}

/** Uploads the files of `--attach`, for a request's `attachments`. One bad file keeps all from being sent. */
export async function uploadFiles(
  session: Session,
  paths: string[] | undefined,
): Promise<string[] | undefined> {
  if (!paths) return undefined;
  const distinct = [...new Set(paths)];
  const refusal = whyTooMany(
    0,
    distinct.map((path) => ({ name: oneLine(path) })),
  );
  if (refusal) throw invalid(refusal);
  for (const path of distinct) await checkAttachable(path);
  const project = await session.project();
  const ids: string[] = [];
  for (const path of distinct) ids.push((await uploadFile(session.target, project, path)).id);
  return ids;
}
