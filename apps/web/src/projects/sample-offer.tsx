import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { ScriptedBadge } from "@/ui/badge";
import { Button } from "@/ui/button";

export function SampleOffer({ team }: { team: string }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const router = useRouter();
  const create = useMutation(
    trpc.projects.createSample.mutationOptions({
      onSuccess: ({ project, task }) => {
        router.push(taskPath(project, task));
        void queries.invalidateQueries(trpc.projects.list.queryFilter());
      },
    }),
  );
  return (
    <div className="flex flex-col gap-3 rounded-lg border bg-inset p-4">
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        <div className="flex-1 basis-64">
          <h2 className="flex items-center gap-2 font-semibold text-base">
            See it work first <ScriptedBadge />
          </h2>
          <p className="mt-0.5 text-soft">
            The real Claude Code CLI runs a cluster of three tasks in a small repository. Its model is a
            script, so it needs no key.
          </p>
        </div>
        <Button
          tone="primary"
          icon={Play}
          busy={create.isPending || create.isSuccess}
          onClick={() => create.mutate({ team })}
        >
          Try the sample project
        </Button>
      </div>
      <Failure error={create.error} />
    </div>
  );
}
