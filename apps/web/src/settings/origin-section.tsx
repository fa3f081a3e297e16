import { describeCredential } from "@lazy/core/access/origin-credential";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { useLiveProject } from "@/projects/use-live-project";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { CopyBlock } from "@/ui/copy";
import { Section } from "@/ui/section";
import { OriginDialog } from "./origin-dialog";

export function OriginSection({ project }: { project: Project }): ReactNode {
  const { projects } = useTRPC();
  const input = { project: project.name };
  const { data, error, refetch } = useQuery(projects.origin.queryOptions(input));
  useLiveProject([projects.origin.queryFilter(input), projects.get.queryFilter(input)]);
  const [isOpen, setOpen] = useState(false);
  const { origin } = data ?? project;
  const signsIn = data?.credential ? ` Lazy signs in with ${describeCredential(data.credential)}.` : "";
  return (
    <Section
      title="Repository"
      about={origin ? `Accepted work lands on this origin.${signsIn}` : "Lazy hosts it."}
    >
      <CopyBlock what="address" text={origin ?? project.clone_url} />
      {data?.public_key && <CopyBlock what="deploy key" text={data.public_key} />}
      <Failure error={error} />
      {project.can_administer && data && (
        <div>
          <Button onClick={() => setOpen(true)}>
            {origin ? "Change address or credential" : "Move to an origin"}
          </Button>
        </div>
      )}
      {isOpen && data && (
        <OriginDialog
          project={project.name}
          current={data}
          onSettled={refetch}
          onClose={() => setOpen(false)}
        />
      )}
    </Section>
  );
}
