import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { newKey } from "@/client/draft-store";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { CheckField, SelectField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { Segments } from "@/ui/segments";
import { CreateForm } from "./create-form";
import { LabelField } from "./label-field";
import { ListField } from "./list-field";
import { NO_PICKS } from "./picks";
import { assertSmallEnough, isSameSource, type Source, sourceOf } from "./source";

/** The source, and under it the preview for as long as that source is unchanged. */
export function ImportSteps({ project }: { project: string }): ReactNode {
  const client = useTRPCClient();
  const linkedParent = useSearchParams().get("parent") ?? "";
  const draft = useDraft(["import", project, linkedParent].filter(Boolean).join(":"));
  const source = sourceOf(draft);
  const [picks, setPicks] = useState(NO_PICKS);
  // Kept while another column is previewed, so that its field stays.
  const [table, setTable] = useState<{ text?: string; columns: string[] }>({ columns: [] });
  const preview = useMutation({
    mutationFn(asked: Source) {
      assertSmallEnough(asked);
      return client.imports.preview.mutate({ project, ...asked });
    },
    onSuccess: () => setPicks((before) => ({ ...before, key: newKey() })),
    onSettled: (read, error, { text }) =>
      setTable({ text, columns: read?.columns ?? failureOf(error).columns ?? [] }),
  });
  const isCurrent = preview.variables !== undefined && isSameSource(preview.variables, source);
  const shown = isCurrent ? preview.data : undefined;
  const error = isCurrent ? preview.error : null;
  const columns = table.text === source.text ? table.columns : [];
  const chosen = source.column ?? (shown?.column ? String(columns.indexOf(shown.column) + 1) : "");

  return (
    <>
      <Form className="-mt-3 flex flex-col gap-4" onSubmit={() => preview.mutate(source)}>
        <Segments
          label="Import from"
          options={{ list: "A list or a file", issues: "Issues" }}
          value={source.issues === undefined ? "list" : "issues"}
          onChange={(from) => draft.set({ from: from === "list" ? undefined : from })}
        />
        {source.issues === undefined ? (
          <ListField draft={draft} onFile={preview.mutate} />
        ) : (
          <LabelField
            project={project}
            value={source.issues}
            onChange={(label) => {
              draft.set({ label });
              preview.mutate({ issues: label });
            }}
          />
        )}
        <Failure error={error} />
        {columns.length > 1 && (
          <div className="grid items-end gap-4 sm:grid-cols-2">
            <SelectField
              label="Column of the goals"
              value={chosen}
              onChange={({ target: { value: column } }) => {
                draft.set({ column });
                preview.mutate({ ...source, column });
              }}
            >
              <option value="" disabled>
                Choose a column
              </option>
              {columns.map((name, index) => (
                <option key={index} value={index + 1}>
                  {name}
                </option>
              ))}
            </SelectField>
            <div className="pb-1.5">
              <CheckField
                label="The first row is a task too"
                checked={source.header === false}
                onChange={({ target: { checked } }) => {
                  const column = chosen || undefined;
                  draft.set({ column, no_header: checked ? "yes" : undefined });
                  preview.mutate({ ...source, column, header: checked ? false : undefined });
                }}
              />
            </div>
          </div>
        )}
        {!shown && (
          <div className="flex justify-end border-t pt-4">
            <Button type="submit" tone="primary" busy={isCurrent && preview.isPending}>
              Preview <Kbd>{modEnter()}</Kbd>
            </Button>
          </div>
        )}
      </Form>
      {shown && (
        <CreateForm
          {...{ project, draft, source, linkedParent, picks, setPicks }}
          preview={shown}
          onStale={() => preview.mutate(source)}
        />
      )}
    </>
  );
}
