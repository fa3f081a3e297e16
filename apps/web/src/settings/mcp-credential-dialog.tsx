import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/client/trpc";
import { Dialog } from "@/ui/dialog";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { TestAndSave } from "./test-and-save";

type Props = {
  server: { project: string; name: string; url: string };
  header: string;
  onSaved(): Promise<void>;
  onClose(): void;
};

export function McpCredentialDialog({ server: current, header, onSaved, onClose }: Props): ReactNode {
  // An address that changes while the person types must not get their credential unnoticed.
  const [server, setServer] = useState(current);
  const save = useMutation(
    useTRPC().mcpServers.setCredential.mutationOptions({
      async onSuccess() {
        await onSaved();
        toast("Saved. It counts from each task's next turn.");
        onClose();
      },
      onError: ({ data }) => data?.lazy.code === "wrong_status" && setServer(current),
    }),
  );
  return (
    <Dialog
      title={`Credential of ${server.name}`}
      description={`It is sent only to ${server.url}. No agent can read it, and Lazy never shows it again.`}
      onClose={onClose}
    >
      <Form onSubmit={(field) => save.mutate({ ...server, value: field("value"), header: field("header") })}>
        <TextField label="Token or key" name="value" type="password" {...VERBATIM} />
        <TextField
          label="Header"
          name="header"
          optional
          defaultValue={header}
          placeholder="X-Api-Key"
          hint="Leave it empty for a Bearer token. Otherwise the credential is this header's whole value."
          {...VERBATIM}
        />
        <TestAndSave save={save} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
