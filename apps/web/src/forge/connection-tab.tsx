"use client";

import type { ConnectionView } from "@lazy/core/forge/views";
import { type QueryFilters, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { useLiveProject } from "@/projects/use-live-project";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { LinkButton } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { ExternalLink } from "@/ui/external-link";
import { Section } from "@/ui/section";
import { ConnectForm } from "./connect-form";
import { Deliveries } from "./deliveries";

type Link = NonNullable<ConnectionView["connection"]>;

function Connected({
  link,
  mayDisconnect,
  onChange,
}: {
  link: Link;
  mayDisconnect: boolean;
  onChange(): void;
}) {
  const { project } = usePlace();
  const disconnect = useMutation(useTRPC().github.disconnect.mutationOptions({ onSuccess: onChange }));
  const { words, url, repository, by, writes_as, problem, will_not_work, your_login } = link;
  return (
    <>
      <div className="flex items-center gap-3 rounded-lg border py-2 pr-1.5 pl-3">
        <div className="min-w-0 flex-1">
          <p className="wrap-anywhere font-medium">
            <ExternalLink href={url}>{repository}</ExternalLink>
          </p>
          <p className="wrap-anywhere text-faint text-xs">
            Through {by === "app" ? "the App" : "a token"}, writing as {writes_as}
          </p>
        </div>
        {mayDisconnect && (
          <ConfirmButton
            verb="Disconnect"
            subject={words.name}
            consequence={`Submit will only push a task's branch, with no ${words.pull}, and git falls back on the origin's own credential.`}
            mutation={disconnect}
            onConfirm={() => disconnect.mutate({ project })}
          />
        )}
      </div>
      {problem && <Callout tone="warning">{problem}</Callout>}
      {will_not_work.length > 0 && (
        <Callout tone="warning" title="What will not work">
          <Points points={will_not_work} />
        </Callout>
      )}
      {!your_login && (
        <Callout tone="info" action={<LinkButton href="/account">Link your login</LinkButton>}>
          Your @lazy on {words.name} counts once you have linked your login there.
        </Callout>
      )}
    </>
  );
}

export function ConnectionTab(): ReactNode {
  const { project } = usePlace();
  const trpc = useTRPC();
  const queries = useQueryClient();
  const query = useQuery(trpc.github.connection.queryOptions({ project }));
  const filters: QueryFilters[] = [
    trpc.github.connection.queryFilter({ project }),
    trpc.projects.get.queryFilter({ project }),
  ];
  useLiveProject(filters);
  const reread = () => Promise.all(filters.map((filter) => queries.invalidateQueries(filter)));
  // Each success gives a new form, so that no token stays in it.
  const [connects, setConnects] = useState(0);
  const onSuccess = () => reread().then(() => setConnects(connects + 1));
  const connect = useMutation(trpc.github.connect.mutationOptions({ onSuccess }));
  const secret = connect.data?.webhook_secret;
  return (
    <Loaded query={query}>
      {(view) => {
        const { connection: link, can_administer, webhook } = view;
        const advice = view.forges.find(({ id }) => id === link?.forge)?.advice;
        return (
          <Column
            heading={link?.words.name ?? "Forge"}
            about={`Tasks become ${link ? `${link.words.pull}s` : "pull or merge requests"}, and their agents answer comments and fix failed checks.`}
          >
            <div className="-mt-3 flex flex-col gap-3">
              {link ? (
                <Connected
                  link={link}
                  mayDisconnect={can_administer}
                  onChange={() => reread().then(connect.reset)}
                />
              ) : (
                <Callout tone="info">
                  This project is not connected.{!can_administer && " Ask an admin to connect it."}
                </Callout>
              )}
            </div>
            {link && secret && (
              <Section
                title="Add the webhook"
                about={`${advice?.webhook} Choose these events: ${webhook.events.join(", ")}.`}
              >
                <CopyBlock what="payload URL" text={webhook.url} />
                <CopyBlock what="webhook secret" text={secret} />
                <p className="text-faint text-xs">
                  The secret is shown only when you connect. Connecting again keeps it.
                </p>
              </Section>
            )}
            {can_administer && (link?.by !== "app" || link.problem || link.will_not_work.length > 0) && (
              <ConnectForm
                key={connects}
                view={view}
                mutation={connect}
                onConnect={(fields) => connect.mutate({ project, ...fields })}
              />
            )}
            {link && <Deliveries deliveries={view.deliveries} pollSeconds={view.poll_seconds} />}
          </Column>
        );
      }}
    </Loaded>
  );
}
