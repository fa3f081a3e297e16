"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Lock, Variable } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { ProjectKeys } from "@/teams/model-key";
import { Button } from "@/ui/button";
import { ConfirmButton } from "@/ui/confirm-button";
import { AreaField, CheckField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Row } from "@/ui/row";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { ProjectTab } from "./settings-layout";
import { SnapshotsSection } from "./snapshots-section";

function Variables({ project: { name: project, can_administer } }: { project: Project }) {
  const { projects } = useTRPC();
  const form = useRef<HTMLFormElement>(null);
  const variables = useQuery(projects.variables.queryOptions({ project }));
  const remove = useMutation(
    projects.removeVariable.mutationOptions({ onSuccess: () => variables.refetch() }),
  );
  const save = useMutation(
    projects.setVariable.mutationOptions({
      onSuccess: () => {
        form.current?.reset();
        return variables.refetch();
      },
    }),
  );
  return (
    <Section
      title="Variables and secrets"
      about="The agent and the project's commands get these, from the next turn on. Anyone who can steer a task can make use of them."
    >
      <ul className="rows empty:hidden">
        {variables.data?.map(({ name, value, is_secret, updated_at }) => (
          <Row
            key={name}
            icon={is_secret ? Lock : Variable}
            title={<code>{name}</code>}
            detail={
              value ?? (
                <>
                  Secret, saved <Ago at={updated_at} />
                </>
              )
            }
          >
            {can_administer && (
              <ConfirmButton
                verb="Remove"
                subject={name}
                consequence="Later turns will not have it."
                mutation={remove}
                onConfirm={() => remove.mutate({ project, name })}
              />
            )}
          </Row>
        ))}
      </ul>
      {can_administer && (
        <Form
          ref={form}
          onSubmit={(field) =>
            save.mutate({
              project,
              name: field("name"),
              value: field("value"),
              is_secret: field("secret") === "on",
            })
          }
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField label="Name" name="name" placeholder="NPM_TOKEN" {...VERBATIM} />
            <AreaField
              label="Value"
              name="value"
              rows={1}
              className="max-h-40 py-1.25!"
              autoComplete="off"
              {...VERBATIM}
            />
          </div>
          <CheckField
            label="Secret"
            name="secret"
            defaultChecked
            hint="Never shown again, and masked in transcripts and in what the model reads."
          />
          <Failure error={save.error} />
          <Button type="submit" className="self-start" busy={save.isPending}>
            Save variable
          </Button>
        </Form>
      )}
      <Failure error={variables.error} />
    </Section>
  );
}

export function EnvironmentTab(): ReactNode {
  return (
    <ProjectTab heading="Environment">
      {(project) => (
        <>
          <Variables project={project} />
          <ProjectKeys project={project} />
          <SnapshotsSection project={project} />
        </>
      )}
    </ProjectTab>
  );
}
