import { whyNotAttachable, whyTooMany } from "@lazy/core/attachments/refusals";
import type { UploadView } from "@lazy/core/attachments/views";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { type DOMAttributes, useEffect, useRef, useState } from "react";
import { newKey, readDraft } from "@/client/draft-store";
import type { Draft } from "@/client/use-draft";
import { droppedFiles, type GivenFile, holdsFiles, pastedFiles } from "./given-files";
import { uploadFile } from "./upload-file";

const FIELD = "attachments";

export type Uploading = { key: string; name: string; share: number; cancel(): void };

/** The files of one form. Those that are uploaded are part of its draft, and so survive a reload. */
export type Attachments = {
  files: UploadView[];
  /** For the request's `attachments`. */
  ids: string[];
  /** The form must not be sent while there are any. */
  uploading: Uploading[];
  /** Why files were not attached. Each names its file. */
  problems: string[];
  isDraggedOver: boolean;
  add(given: GivenFile[]): void;
  /** Adds files that the server has already. */
  keep(files: UploadView[]): void;
  /** Also for after a send, since a draft that has changed meanwhile is not cleared. */
  remove(ids: string[]): void;
  dismiss(): void;
  /** Props for the element that takes drops and pastes. */
  target: Pick<DOMAttributes<HTMLElement>, "onPaste" | "onDragOver" | "onDragLeave" | "onDrop">;
};

const parse = (field: string | undefined): UploadView[] => JSON.parse(field ?? "[]");

/** `count` is how many attachments the task has already. */
export function useAttachments(project: string, draft: Draft, count = 0): Attachments {
  const [uploading, setUploading] = useState<Uploading[]>([]);
  const [problems, setProblems] = useState<string[]>([]);
  const [isDraggedOver, setDraggedOver] = useState(false);
  // One at a time, which keeps their order and leaves the browser connections for the rest of the page.
  const queue = useRef(Promise.resolve());
  const files = parse(draft.typed(FIELD));

  const isUploading = uploading.length > 0;
  useEffect(() => {
    if (!isUploading) return;
    const ask = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", ask);
    return () => window.removeEventListener("beforeunload", ask);
  }, [isUploading]);

  function update(change: (files: UploadView[]) => UploadView[]): void {
    const before = readDraft(draft.name)?.fields[FIELD];
    const next = change(parse(before));
    const after = next.length ? JSON.stringify(next) : undefined;
    if (after !== before) draft.set({ [FIELD]: after });
  }
  const keep = (added: UploadView[]) =>
    update((had) => [...had, ...added.filter(({ id }) => !had.some((one) => one.id === id))]);

  function upload(file: File): void {
    const [key, control] = [newKey(), new AbortController()];
    const end = () => setUploading((all) => all.filter((one) => one.key !== key));
    const onProgress = (share: number) =>
      setUploading((all) => all.map((one) => (one.key === key ? { ...one, share } : one)));
    control.signal.addEventListener("abort", end);
    setUploading((all) => [...all, { key, name: file.name, share: 0, cancel: () => control.abort() }]);
    queue.current = queue.current.then(async () => {
      try {
        keep([await uploadFile(project, file, { signal: control.signal, onProgress })]);
      } catch (error) {
        if (!control.signal.aborted) setProblems((all) => [...all, messageOf(error)]);
      }
      end();
    });
  }

  function add(given: GivenFile[]): void {
    const refusals = given.map(({ file, isFolder }) =>
      whyNotAttachable({ name: file.name, bytes: isFolder ? "folder" : file.size }),
    );
    const fit = given.filter((_, at) => !refusals[at]).map(({ file }) => file);
    const taken = count + files.length + uploading.length;
    setProblems([...refusals, whyTooMany(taken, fit)].filter((problem) => problem !== null));
    for (const file of fit.slice(0, Math.max(0, LIMITS.attachments - taken))) upload(file);
  }

  function take(event: { preventDefault(): void }, given: GivenFile[]): void {
    if (given.length === 0) return;
    event.preventDefault();
    add(given);
  }

  return {
    files,
    ids: files.map(({ id }) => id),
    uploading,
    problems,
    isDraggedOver,
    add,
    keep,
    remove: (ids) => update((had) => had.filter(({ id }) => !ids.includes(id))),
    dismiss: () => setProblems([]),
    target: {
      onPaste: (event) => take(event, pastedFiles(event.clipboardData)),
      onDragOver(event) {
        if (!holdsFiles(event.dataTransfer)) return;
        event.preventDefault();
        setDraggedOver(true);
      },
      onDragLeave: () => setDraggedOver(false),
      onDrop(event) {
        setDraggedOver(false);
        take(event, droppedFiles(event.dataTransfer));
      },
    },
  };
}
