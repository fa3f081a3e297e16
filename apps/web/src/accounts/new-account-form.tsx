import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { EnterButton } from "./enter-button";
import { signIn } from "./sign-in";

type Account = { name: string; email: string; password: string };

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <TextField
      label={label}
      name="password"
      type="password"
      autoComplete="new-password"
      hint="At least 10 characters."
    />
  );
}

/** `isMain` is false where the page offers single sign-on first. */
type Props = { create: (account: Account) => Promise<unknown>; isMain?: boolean };

export function NewAccountForm({ create, isMain = true }: Props): ReactNode {
  const enter = useMutation({
    mutationFn: async (account: Account) => {
      await create(account);
      await signIn(account, "/");
    },
  });
  return (
    <Form
      onSubmit={(field) =>
        enter.mutate({ name: field("name"), email: field("email"), password: field("password") })
      }
    >
      <TextField
        label="Name"
        name="name"
        autoComplete="name"
        hint="Shown as the author of your tasks' commits."
        autoFocus={isMain}
      />
      <TextField label="Email" name="email" type="email" autoComplete="username" />
      <NewPasswordField label="Password" />
      <EnterButton enter={enter} isMain={isMain}>
        Create account
      </EnterButton>
    </Form>
  );
}
