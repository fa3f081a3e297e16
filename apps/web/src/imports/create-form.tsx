import { describeRaced, type ImportPreview } from "@lazy/core/imports/views";
import { plural } from "@lazy/core/text/plural";
import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { failureOf } from "@/client/failure";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import type { Draft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure, SendFailure } from "@/shell/failure";
import { ParentField } from "@/tasks/parent-field";
import { Button } from "@/ui/button";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { Segments } from "@/ui/segments";
import { isPicked, type Picks } from "./picks";
import { PreviewRows } from "./preview-rows";
import type { Source } from "./source";

type Props = {
  project: string;
  draft: Draft;
  source: Source;
  linkedParent: string;
  preview: ImportPreview;
  picks: Picks;
  setPicks(picks: Picks): void;
  onStale(): void;
};

/** The previewed rows, and where their tasks go. */
export function CreateForm({ project, draft, source, linkedParent, onStale, ...shown }: Props): ReactNode {
  const [client, trpc, queries, router] = [useTRPCClient(), useTRPC(), useQueryClient(), useRouter()];
  const { preview, picks } = shown;
  const picked = preview.rows.filter((row) => isPicked(picks, row));
  const isCluster = draft.typed("as") === "cluster";
  const parent = draft.bind("parent", linkedParent);
  const create = useSend(draft, {
    send: (key) =>
      client.imports.create.mutate({
        idempotency_key: `${key}-${picks.key}`,
        project,
        ...source,
        rows: picked.map(({ id }) => id),
        again: picked.flatMap(({ earlier }) => earlier?.code ?? []),
        parent: parent.value.trim() || undefined,
        cluster: isCluster ? (draft.typed("goal") ?? "") : undefined,
      }),
    onSent({ created, skipped, url }) {
      // The typed list was not sent if a file or a label stood in for it.
      if (draft.typed("list") !== source.text) draft.set({ list: draft.typed("list") });
      toast(`Imported ${plural(created.length, "task")}. ${describeRaced(picked, skipped)}`.trim());
      void queries.invalidateQueries(trpc.tasks.list.queryFilter({ project }));
      router.push(new URL(url).pathname);
    },
  });
  const isStale = Boolean(create.error) && failureOf(create.error).code === "edit_conflict";

  return (
    <Form className="flex flex-col gap-5 border-t pt-6" onSubmit={() => picked.length > 0 && create.send()}>
      <Segments
        label="Import as"
        options={{ tasks: "Backlog tasks", cluster: "One new cluster" }}
        value={isCluster ? "cluster" : "tasks"}
        onChange={(as) => draft.set({ as: as === "cluster" ? as : undefined })}
      />
      <div className="grid gap-4 sm:grid-cols-3">
        {isCluster && (
          <div className="sm:col-span-2">
            <TextField
              label="Goal of the cluster"
              hint="Its agent drives the tasks, and you review them as one change."
              {...draft.bind("goal")}
            />
          </div>
        )}
        <ParentField optional {...parent} />
      </div>
      <PreviewRows {...shown} />
      <div className="sticky bottom-0 flex flex-col gap-3 border-t bg-panel py-3">
        {isStale ? (
          <Failure error={create.error} action={<Button onClick={onStale}>Preview again</Button>} />
        ) : (
          <SendFailure error={create.error} />
        )}
        <Button
          className="self-end"
          type="submit"
          tone="primary"
          disabled={picked.length === 0}
          busy={create.busy}
        >
          Import {plural(picked.length, "task")} <Kbd>{modEnter()}</Kbd>
        </Button>
      </div>
    </Form>
  );
}
