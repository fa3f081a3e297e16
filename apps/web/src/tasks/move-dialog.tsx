import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";

export function MoveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const trpc = useTRPC();
  const list = useId();
  const { project } = which;
  const branch = useQuery(trpc.projects.get.queryOptions({ project })).data?.default_branch;
  const others = useQuery(trpc.tasks.list.queryOptions({ project })).data?.filter(({ id }) => id !== task.id);
  const move = useMutation(trpc.tasks.reparent.mutationOptions({ onSuccess: onClose, onSettled: refresh }));
  return (
    <Dialog
      title="Move this task"
      description="It will land in its new parent, and takes only its own work along."
      onClose={onClose}
    >
      <Form onSubmit={(field) => move.mutate({ ...which, parent: field("parent") })}>
        <TextField label="Parent" name="parent" list={list} placeholder="A task or a branch" {...VERBATIM} />
        <datalist id={list}>
          {branch && <option value={branch}>The default branch</option>}
          {others?.map(({ code, goal }) => (
            <option key={code} value={code}>
              {goal}
            </option>
          ))}
        </datalist>
        <Failure error={move.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={move.isPending}>
            Move
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
