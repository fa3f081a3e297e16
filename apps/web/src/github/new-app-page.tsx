"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Column } from "@/shell/column";
import { Failure } from "@/shell/failure";
import { TopBar } from "@/shell/top-bar";
import { Button } from "@/ui/button";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";

export function NewAppPage(): ReactNode {
  const begin = useMutation(useTRPC().github.beginApp.mutationOptions());
  return (
    <>
      <TopBar title="GitHub App" />
      <Column
        heading="Create the GitHub App"
        about="One App serves every team of this install. GitHub shows what it asks for, and sends you back here."
      >
        <Form
          onSubmit={(field) =>
            begin.mutate({
              github_url: field("github_url").trim() || undefined,
              organization: field("organization").trim() || undefined,
            })
          }
        >
          <TextField
            label="Organization"
            name="organization"
            optional
            hint="It will own the App. With none, your own account does."
            {...VERBATIM}
          />
          <TextField
            label="GitHub's address"
            name="github_url"
            optional
            placeholder="https://github.com"
            hint="For GitHub Enterprise."
            {...VERBATIM}
          />
          <Failure error={begin.error} />
          <Button
            type="submit"
            tone="primary"
            className="self-start"
            busy={begin.isPending || begin.isSuccess}
          >
            Continue on GitHub
          </Button>
        </Form>
        {begin.data && (
          <form hidden method="post" action={begin.data.action} ref={(form) => form?.submit()}>
            <input type="hidden" name="manifest" value={begin.data.manifest} />
          </form>
        )}
      </Column>
    </>
  );
}
