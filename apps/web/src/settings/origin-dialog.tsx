import { type Origin, parseOrigin } from "@lazy/core/access/origin";
import { credentialsKept, type OriginCredential, READ_ONLY } from "@lazy/core/access/origin-credential";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { CopyBlock } from "@/ui/copy";
import { Dialog } from "@/ui/dialog";
import { CheckField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { TestAndSave } from "./test-and-save";

type Props = {
  project: string;
  current: { origin: string | null; credential: OriginCredential };
  onSettled(): unknown;
  onClose(): void;
};

function parsed(address: string | null): Origin | null {
  try {
    return parseOrigin(address ?? "");
  } catch {
    return null;
  }
}

export function OriginDialog({ project, current, onSettled, onClose }: Props): ReactNode {
  const { projects } = useTRPC();
  // An address that changes while the person types must not get their token unnoticed.
  const [seen, setSeen] = useState(current);
  const [address, setAddress] = useState(seen.origin ?? "");
  const [wantsDrop, setWantsDrop] = useState(false);
  const key = useMutation(projects.createDeployKey.mutationOptions());
  const save = useMutation(
    projects.changeOrigin.mutationOptions({
      onSettled,
      onError() {
        if (current.origin === seen.origin) return;
        setSeen(current);
        setAddress(current.origin ?? "");
      },
      onSuccess({ can_push }) {
        toast(can_push ? "Saved. Lazy can read the origin and push to it." : `Saved. ${READ_ONLY}`);
        onClose();
      },
    }),
  );
  const origin = parsed(address);
  const stays = origin && credentialsKept(parsed(seen.origin), origin);
  const hasToken = seen.credential === "token" && stays?.token;
  const hasKey = seen.credential === "deploy_key" && stays?.key;
  const isDropped = wantsDrop && (hasToken || hasKey);
  const submit = (field: (name: string) => string) => {
    const credential = isDropped
      ? { token: null, deploy_key_id: null }
      : { token: field("token").trim() || undefined, deploy_key_id: field("deploy_key_id") || undefined };
    const isSame = address.trim() === seen.origin;
    save.mutate({ project, origin: isSame ? undefined : address, seen_origin: seen.origin, ...credential });
  };
  const tokenHint = hasToken
    ? "Leave it empty to keep the stored one."
    : seen.credential === "token"
      ? "The stored one is for another host, and is never sent to this one."
      : seen.credential === "forge"
        ? "It replaces the token of the connection to the forge too. Leave it empty to keep that."
        : "It is stored encrypted.";

  return (
    <Dialog
      title={seen.origin ? "Change the origin" : "Move to an origin"}
      description="Lazy tests it before anything changes. A new address must already have this repository's history."
      onClose={onClose}
    >
      <Form onSubmit={submit}>
        <TextField
          label="Address"
          placeholder="https://example.com/team/app.git"
          hint="HTTPS, SSH, or a path on the computer that runs Lazy."
          value={address}
          onChange={(event) => setAddress(event.target.value)}
          {...VERBATIM}
        />
        {origin?.kind === "http" && !isDropped && (
          <TextField
            label="New access token"
            name="token"
            type="password"
            optional
            hint={`It must be allowed to read and push. ${tokenHint}`}
            {...VERBATIM}
          />
        )}
        {origin?.kind === "ssh" && !isDropped && (
          <div className="flex flex-col gap-1.5">
            {key.data ? (
              <>
                <input type="hidden" name="deploy_key_id" value={key.data.id} />
                <CopyBlock what="public key" text={key.data.public_key} />
              </>
            ) : (
              <div>
                <Button busy={key.isPending} onClick={() => key.mutate({ project })}>
                  Generate a new deploy key
                </Button>
              </div>
            )}
            <p className="text-faint text-xs">
              {key.data || !hasKey
                ? "Add it to the repository as a deploy key with write access, then save."
                : "Without a new one, Lazy keeps the present key."}
            </p>
            <Failure error={key.error} />
          </div>
        )}
        {(hasToken || hasKey) && (
          <CheckField
            label={`Drop the stored ${hasToken ? "token" : "deploy key"}`}
            checked={wantsDrop}
            onChange={(event) => setWantsDrop(event.target.checked)}
          />
        )}
        <TestAndSave save={save} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
