import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { CopyBlock } from "@/ui/copy";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";
import { NewPasswordField } from "./new-account-form";

export function Password(): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const change = useMutation(
    trpc.account.changePassword.mutationOptions({
      onSuccess: () => {
        form.current?.reset();
        return queries.invalidateQueries(trpc.sessions.list.queryFilter());
      },
    }),
  );
  return (
    <Section title="Password" about="Changing it signs you out everywhere else. Your tokens keep working.">
      <Form
        ref={form}
        onSubmit={(field) => change.mutate({ current: field("current"), password: field("password") })}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField
            label="Current password"
            name="current"
            type="password"
            autoComplete="current-password"
          />
          <NewPasswordField label="New password" />
        </div>
        <Failure error={change.error} />
        {change.isSuccess && <Callout tone="good">Your password is changed.</Callout>}
        <Button type="submit" className="self-start" busy={change.isPending}>
          Change password
        </Button>
      </Form>
    </Section>
  );
}

export function ResetLinks(): ReactNode {
  const { account } = useTRPC();
  const create = useMutation(account.createResetLink.mutationOptions());
  const isOff = useQuery(account.waysIn.queryOptions()).data?.passwords === false;
  return (
    <Section
      title={isOff ? "Move someone to single sign-on" : "Reset someone's password"}
      about="As the operator, you can make a link for anyone who is locked out. It works once, for a day."
    >
      <Form className="flex items-end gap-2" onSubmit={(field) => create.mutate({ email: field("email") })}>
        <TextField label="Their email" name="email" type="email" />
        <Button type="submit" className="h-8" busy={create.isPending}>
          Create reset link
        </Button>
      </Form>
      <Failure error={create.error} />
      {create.data && <CopyBlock what="reset link" text={create.data.url} />}
    </Section>
  );
}
