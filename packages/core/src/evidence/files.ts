/** How a file is shown. The server decides this from the content, never from the name. */
export type FileKind = "image" | "video" | "text" | "other";

/** A file that an agent attached with `lazy_attach`. */
export type EvidenceFile = {
  name: string;
  caption: string;
  /** The head of its task's branch when the file was attached. */
  head: string;
  /** The worktree also had uncommitted changes then. */
  uncommitted: boolean;
  /** The task's work has since become something else than the worktree held. */
  outdated: boolean;
  /** The bytes, for a session or an API token. */
  url: string;
  /** The viewer, on the page of the task that attached the file. */
  page: string;
  kind: FileKind;
  bytes: number;
  /** The code of the task that attached the file, which may be a subtask. */
  task: string;
  /** The file is from a subtask whose work is not on this task's branch. */
  unaccepted: boolean;
  turn: number;
  /** A separate reviewer attached the file, not the author. */
  by_reviewer: boolean;
  created_at: string;
};

export const FILES_PATH = "/api/files";

/** Names a file among those of a task and its subtasks. It stays the same when the file is replaced. */
export function fileKey(file: Pick<EvidenceFile, "task" | "by_reviewer" | "name">): string {
  return [file.task, ...(file.by_reviewer ? ["review"] : []), file.name].join("/");
}

/** The query that opens a file's viewer on a task's overview. */
export function viewerQuery(file: Parameters<typeof fileKey>[0]): string {
  return `?${new URLSearchParams({ file: fileKey(file) })}`;
}

/** What a reader should know before trusting the file, in a few words each. */
export function fileRemarks(file: EvidenceFile): string[] {
  return [
    file.outdated ? "outdated" : [],
    file.unaccepted ? "not accepted yet" : [],
    file.by_reviewer ? "by the reviewer" : [],
  ].flat();
}
