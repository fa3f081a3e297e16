import { type ForgeWords, pullHeading } from "@lazy/core/forge/words";
import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { taskPath } from "@/client/use-place";
import { useSend } from "@/client/use-send";
import { Failure, SendFailure } from "@/shell/failure";
import { AgentFields, chosenAgent } from "@/tasks/agent-fields";
import { Button } from "@/ui/button";
import { AreaField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { OpenPulls } from "./open-pulls";

export function AdoptForm({ project, words }: { project: string; words: ForgeWords }): ReactNode {
  const trpc = useTRPC();
  const { tasks } = useTRPCClient();
  const router = useRouter();
  const fields = useDraft(`adopt:${project}`);
  const source = fields.bind("source");
  const open = useQuery(trpc.tasks.adoptable.queryOptions({ project }));
  const isBranch = !/^([#!]?\d*$|https?:)/.test(source.value.trim());

  const adopt = useSend(fields, {
    send: (idempotency_key) =>
      tasks.adopt.mutate({
        idempotency_key,
        project,
        source: source.value,
        goal: fields.typed("goal")?.trim() || undefined,
        feedback: fields.typed("feedback"),
        target: (isBranch && fields.typed("target")?.trim()) || undefined,
        ...chosenAgent(fields),
      }),
    onSent: (task) => router.push(taskPath(project, task.code)),
  });
  const busy = adopt.busy || adopt.isSent;
  const hasNoForge = open.data?.forge === null;

  return (
    <Form className="-mt-3 flex flex-col gap-5" onSubmit={() => adopt.send()}>
      <TextField
        label={`${pullHeading(words)} or branch`}
        placeholder={hasNoForge ? "A branch's name" : "A number, a URL or a branch's name"}
        hint={
          hasNoForge ? "This project is connected to no forge, so only a branch can be adopted." : undefined
        }
        readOnly={busy}
        autoFocus
        {...VERBATIM}
        {...source}
      />
      <Failure
        title={`The open ${words.pull}s could not be listed`}
        error={open.error}
        action={<Button onClick={() => open.refetch()}>Try again</Button>}
      />
      {open.data?.forge && (
        <OpenPulls
          words={words}
          pulls={open.data.pulls}
          typed={source.value}
          onPick={(picked) => fields.set({ source: picked })}
        />
      )}
      <TextField
        label="Goal"
        optional
        placeholder={isBranch ? "The subject of its first commit" : `The ${words.pull}'s title`}
        readOnly={busy}
        {...fields.bind("goal")}
      />
      <AreaField
        label="Feedback"
        optional
        placeholder="What to do first. Without it, only a review or a failed check starts a turn."
        className="max-h-[40dvh] min-h-20"
        readOnly={busy}
        {...fields.bind("feedback")}
      />
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
        <AgentFields fields={fields} task={{ type: "task" }} />
        {isBranch && (
          <TextField
            label="Lands on"
            optional
            placeholder="The default branch"
            {...VERBATIM}
            {...fields.bind("target")}
          />
        )}
      </div>
      <SendFailure error={adopt.error} />
      <div className="flex justify-end border-t pt-4">
        <Button type="submit" tone="primary" busy={busy}>
          Adopt <Kbd>{modEnter()}</Kbd>
        </Button>
      </div>
    </Form>
  );
}
