import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { RepositoryPicker } from "@/github/repository-picker";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Segments } from "@/ui/segments";
import { OriginAccess } from "./origin-access";

const KINDS = { url: "Git URL", github: "GitHub", path: "Local path", hosted: "Hosted" };

const ORIGIN_FIELDS = {
  url: {
    label: "Repository URL",
    placeholder: "https://example.com/team/app.git",
    hint: "HTTPS or SSH. Accepted tasks are pushed to its default branch.",
  },
  path: {
    label: "Repository path",
    placeholder: "/home/you/code/app",
    hint: "On the computer that runs Lazy. Your uncommitted work there is never touched.",
  },
};

export function NewProjectForm({ team }: { team: string }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const router = useRouter();
  const [kind, setKind] = useState<keyof typeof KINDS>("url");
  const [origin, setOrigin] = useState("");
  const create = useMutation(
    trpc.projects.create.mutationOptions({
      onSuccess: (project) => {
        router.push(`/${project.name}`);
        void queries.invalidateQueries(trpc.projects.list.queryFilter());
      },
    }),
  );
  const submit = (field: (name: string) => string) =>
    create.mutate({
      project: `${team}/${field("name").trim()}`,
      origin: kind === "url" || kind === "path" ? origin.trim() : undefined,
      repository: kind === "github" ? field("repository") : undefined,
      token: field("token").trim() || undefined,
      deploy_key_id: field("deploy_key_id") || undefined,
    });

  return (
    <Form className="flex flex-col gap-5" onSubmit={submit}>
      <TextField
        label="Name"
        name="name"
        placeholder="app"
        hint="Lower-case letters, digits and hyphens."
        autoFocus
        {...VERBATIM}
      />
      <div className="flex flex-col gap-1.5">
        <p className="font-medium">Origin</p>
        <Segments label="Origin" options={KINDS} value={kind} onChange={setKind} />
      </div>
      {kind === "hosted" ? (
        <p className="text-soft">
          Lazy keeps the repository. You clone and push over HTTP with an API token.
        </p>
      ) : kind === "github" ? (
        <RepositoryPicker team={team} />
      ) : (
        <TextField
          {...ORIGIN_FIELDS[kind]}
          value={origin}
          onChange={(event) => setOrigin(event.target.value)}
          {...VERBATIM}
        />
      )}
      {kind === "url" && <OriginAccess team={team} />}
      <Failure error={create.error} />
      <div className="flex items-center gap-3">
        <Button type="submit" tone="primary" busy={create.isPending || create.isSuccess}>
          Create project
        </Button>
        <span role="status" className="text-faint">
          {create.isPending && kind !== "hosted" && "Testing and fetching the repository…"}
        </span>
      </div>
    </Form>
  );
}
