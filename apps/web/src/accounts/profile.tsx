import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { useBrowserNotices } from "@/inbox/browser-notices";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { Button } from "@/ui/button";
import { CheckField, TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";

function useEditAccount() {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const onSuccess = () => queries.invalidateQueries(trpc.account.me.queryFilter());
  return useMutation(trpc.account.edit.mutationOptions({ onSuccess }));
}

export function Profile(): ReactNode {
  const edit = useEditAccount();
  return (
    <Section title="Profile">
      <Form className="flex items-end gap-2" onSubmit={(field) => edit.mutate({ name: field("name") })}>
        <TextField label="Your name" name="name" defaultValue={useMe().name} />
        <Button type="submit" className="h-8" busy={edit.isPending}>
          Save name
        </Button>
      </Form>
      <Failure error={edit.error} />
    </Section>
  );
}

export function Notifications(): ReactNode {
  const { wants_mail, email } = useMe();
  const edit = useEditAccount();
  const browser = useBrowserNotices();
  return (
    <Section title="Notifications" about="When a task needs someone.">
      <CheckField
        label="In this browser"
        hint={browser.problem ?? "For all that reaches your inbox, while Lazy is open in a tab."}
        checked={browser.isOn}
        onChange={(event) => browser.turn(event.target.checked)}
      />
      <CheckField
        label="By mail"
        hint={
          wants_mail === null
            ? "This install sends no mail."
            : `To ${email}, for tasks that you own or last steered.`
        }
        disabled={wants_mail === null}
        checked={(edit.isPending ? edit.variables.wants_mail : wants_mail) ?? false}
        onChange={(event) => edit.mutate({ wants_mail: event.target.checked })}
      />
      <Failure error={edit.error} />
    </Section>
  );
}
