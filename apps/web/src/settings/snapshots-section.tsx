import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Section } from "@/ui/section";

export function SnapshotsSection({ project }: { project: Project }): ReactNode {
  const discard = useMutation(useTRPC().projects.discardSnapshots.mutationOptions());
  const about = project.has_install
    ? "Each worker keeps what automation.install made, and runs it again when a lock file, manifest, tool or variable changes. Discard the snapshots if something else has, such as a package that was published anew."
    : "With automation.install in the Configuration, dependencies are installed once, and tasks and checks start from a snapshot of them.";
  return (
    <Section title="Snapshots" about={about}>
      {project.has_install && project.can_administer && (
        <div className="flex flex-wrap items-center gap-3">
          <Button busy={discard.isPending} onClick={() => discard.mutate({ project: project.name })}>
            Discard snapshots
          </Button>
          <p role="status" className="text-soft">
            {discard.isSuccess && "Discarded. The next turns and checks install afresh."}
          </p>
        </div>
      )}
      <Failure error={discard.error} />
    </Section>
  );
}
