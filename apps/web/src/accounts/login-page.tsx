"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Column } from "@/shell/column";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { TopBar } from "@/shell/top-bar";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";

/** Where a person approves a `lazy login`. */
export function LoginPage(): ReactNode {
  const me = useMe();
  const { logins } = useTRPC();
  const look = useMutation(logins.show.mutationOptions());
  const answer = useMutation(logins.answer.mutationOptions());
  const login = look.data;
  const press = (code: string, approve: boolean) => ({
    busy: answer.isPending && answer.variables.approve === approve,
    onClick: () => answer.mutate({ code, approve }),
  });
  return (
    <>
      <TopBar title="Log in" />
      <Column
        heading="Log in the command line"
        about="Enter the code that lazy login shows in your terminal."
      >
        {!login ? (
          <div className="flex flex-col gap-3">
            <Form
              className="flex max-w-xs items-end gap-2"
              onSubmit={(field) => look.mutate({ code: field("code") })}
            >
              <TextField label="Code" name="code" placeholder="XXXX-XXXX" autoFocus {...VERBATIM} />
              <Button type="submit" tone="primary" className="h-8" busy={look.isPending}>
                Continue
              </Button>
            </Form>
            <Failure error={look.error} />
          </div>
        ) : answer.isSuccess ? (
          <Callout tone={answer.variables.approve ? "good" : "info"}>
            {answer.variables.approve
              ? `${login.device} is logged in. Go back to your terminal.`
              : `${login.device} was turned down.`}
          </Callout>
        ) : (
          <div className="flex flex-col gap-3">
            <Callout tone="warning" title={`Let ${login.device} act as ${me.email}?`}>
              It can do all that you can, in each of your teams. If someone sent you this code, turn it down.
            </Callout>
            <Failure error={answer.error} />
            <div className="flex gap-2">
              <Button tone="primary" {...press(login.code, true)}>
                Approve
              </Button>
              <Button {...press(login.code, false)}>Turn down</Button>
            </div>
          </div>
        )}
      </Column>
    </>
  );
}
