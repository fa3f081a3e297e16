"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Link } from "@/ui/link";
import { Row } from "@/ui/row";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { ProjectTab } from "./settings-layout";

function ProjectWebhook({ project: { name: project, can_administer } }: { project: Project }) {
  const { projects } = useTRPC();
  const [url, setUrl] = useState("");
  const { data: webhook, error, refetch } = useQuery(projects.webhook.queryOptions({ project }));
  const remove = useMutation(projects.removeWebhook.mutationOptions({ onSuccess: () => refetch() }));
  const save = useMutation(
    projects.setWebhook.mutationOptions({ onSuccess: () => refetch().then(() => setUrl("")) }),
  );
  return (
    <Section
      title="Webhook"
      about="Lazy posts here when a task needs someone. The address of a Slack incoming webhook works as it is."
    >
      {webhook && (
        <ul className="rows">
          <Row
            icon={Webhook}
            title={webhook.host}
            detail={
              <>
                {webhook.problem ? "Failed" : "Delivered"} <Ago at={webhook.tried_at} />
              </>
            }
          >
            {can_administer && (
              <ConfirmButton
                verb="Remove"
                subject="the webhook"
                consequence="Nothing more is posted to it."
                mutation={remove}
                onConfirm={() => remove.mutate({ project })}
              />
            )}
          </Row>
        </ul>
      )}
      {webhook?.problem && (
        <Callout tone="warning">{webhook.problem} Lazy tries again for six hours.</Callout>
      )}
      {can_administer && (
        <Form className="flex items-end gap-2" onSubmit={() => save.mutate({ project, url })}>
          <TextField
            label="Address"
            placeholder="https://hooks.slack.com/services/…"
            value={url}
            onChange={(event) => setUrl(event.target.value)}
            {...VERBATIM}
          />
          <Button type="submit" className="h-8" busy={save.isPending}>
            {webhook ? "Test and replace" : "Test and save"}
          </Button>
        </Form>
      )}
      <Failure error={save.error ?? error} />
      {save.data && webhook && (
        <>
          <Callout tone="good">
            The test message arrived. If your receiver checks signatures, copy this secret now: Lazy cannot
            show it again.
          </Callout>
          <CopyBlock what="signing secret" text={save.data.secret} />
        </>
      )}
    </Section>
  );
}

export function NotificationsTab(): ReactNode {
  return (
    <ProjectTab heading="Notifications">
      {(project) => (
        <>
          <ProjectWebhook project={project} />
          <p className="text-soft">
            Mail and the browser's notifications are each person's own choice, on their{" "}
            <Link href="/account" className="link underline">
              account page
            </Link>
            .
          </p>
        </>
      )}
    </ProjectTab>
  );
}
