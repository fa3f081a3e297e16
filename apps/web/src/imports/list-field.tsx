import { LazyError } from "@lazy/core/errors";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { FileText, FileUp, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Draft } from "@/client/use-draft";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { AreaField } from "@/ui/field";
import { readFile } from "./source";

const EXAMPLE = "- Fix the login redirect\n- Add CSV export\n  - Keep the order of the columns";

/** The choices that are about one table, and so go with it. */
const NO_CHOICES = { column: undefined, no_header: undefined };

/** Takes files that are dropped anywhere on the page, which the browser would otherwise open. True while some hover. */
function useDroppedFiles(onFiles: (files: File[]) => void): boolean {
  const [isOver, setOver] = useState(false);
  const take = useEffectEvent(onFiles);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setOver(type === "dragover");
          if (type === "drop") take([...event.dataTransfer.files]);
        },
        listening,
      );
    return () => listening.abort();
  }, []);
  return isOver;
}

/** A list that is typed or pasted, or a file that is chosen or dropped. */
export function ListField({
  draft,
  onFile,
}: {
  draft: Draft;
  onFile(file: { text: string; file_name: string }): void;
}): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const read = useMutation({
    async mutationFn([file, ...others]: File[]) {
      if (others.length) throw new LazyError("invalid", "Import one file at a time.");
      if (!file) return;
      const text = await readFile(file);
      draft.set({ file_name: file.name, file_text: text, ...NO_CHOICES });
      onFile({ text, file_name: file.name });
    },
  });
  const isOver = useDroppedFiles(read.mutate);
  const name = draft.typed("file_name");
  const list = draft.bind("list");
  return (
    <div
      className={clsx(
        "flex flex-col gap-3 rounded-md",
        isOver && "outline-2 outline-accent-fill outline-dashed outline-offset-4",
      )}
    >
      {name === undefined ? (
        <AreaField
          label="List"
          hint="A Markdown list, a CSV from Jira, Linear or GitHub, or rows from a spreadsheet."
          placeholder={EXAMPLE}
          className="max-h-64 min-h-36"
          autoFocus
          value={list.value}
          onChange={(event) => {
            read.reset();
            list.onChange(event);
            if (event.target.value.split("\n", 1)[0] !== list.value.split("\n", 1)[0]) draft.set(NO_CHOICES);
          }}
        />
      ) : (
        <div className="flex items-center gap-2 rounded-md border bg-inset py-1 pr-1 pl-3">
          <FileText className="text-faint" />
          <span className="min-w-0 flex-1 truncate font-medium">{name}</span>
          <Button
            tone="quiet"
            icon={X}
            aria-label="Remove the file"
            onClick={() => draft.set({ file_name: undefined, file_text: undefined, ...NO_CHOICES })}
          />
        </div>
      )}
      <div className="flex items-center gap-2">
        <Button icon={FileUp} busy={read.isPending} onClick={() => picker.current?.click()}>
          Choose a file
        </Button>
        <span className="text-faint text-xs pointer-coarse:hidden">or drop one on this page</span>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            read.mutate([...(target.files ?? [])]);
            // So that choosing the same file again, once it is mended, counts as a change.
            target.value = "";
          }}
        />
      </div>
      <Failure error={read.error} />
    </div>
  );
}
