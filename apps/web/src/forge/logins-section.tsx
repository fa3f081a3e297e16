import type { LoginView } from "@lazy/core/forge/views";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { ConfirmButton } from "@/ui/confirm-button";
import { Dialog } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";

function Login({ api_url, forge, advice, login }: LoginView) {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const [isLinking, setLinking] = useState(false);
  const onSettled = () => queries.invalidateQueries(trpc.account.logins.queryFilter());
  const link = useMutation(
    trpc.account.linkLogin.mutationOptions({ onSettled, onSuccess: () => setLinking(false) }),
  );
  const unlink = useMutation(trpc.account.unlinkLogin.mutationOptions({ onSettled }));
  const { host } = new URL(api_url);
  const place = forge ? `${forge} at ${host}` : host;
  return (
    <li className="flex items-center justify-between gap-3 py-2 pr-1.5 pl-3">
      <div className="wrap-anywhere min-w-0">
        <p className="font-medium">{place}</p>
        <p className="text-faint text-xs">{login ? `Linked to ${login}` : "Not linked"}</p>
      </div>
      {login ? (
        <ConfirmButton
          verb="Unlink"
          subject={`your login on ${place}`}
          consequence="Your comments there will count as anyone else's."
          mutation={unlink}
          onConfirm={() => unlink.mutate({ api_url })}
        />
      ) : (
        <Button aria-label={`Link your login on ${place}`} onClick={() => setLinking(true)}>
          Link
        </Button>
      )}
      {isLinking && !login && (
        <Dialog
          title={`Link your login on ${forge}`}
          description={`Lazy asks ${host} whose token it is, and does not store it. You can delete the token afterwards.`}
          onClose={() => setLinking(false)}
        >
          <Form onSubmit={(field) => link.mutate({ api_url, token: field("token") })}>
            <TextField label="Token" name="token" type="password" hint={advice} autoFocus />
            <Failure error={link.error} />
            <div className="flex justify-end gap-2">
              <Button onClick={() => setLinking(false)}>Cancel</Button>
              <Button type="submit" tone="primary" busy={link.isPending}>
                Link
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </li>
  );
}

export function ForgeLogins(): ReactNode {
  const logins = useQuery(useTRPC().account.logins.queryOptions()).data;
  if (!logins?.length) return null;
  return (
    <Section
      title="Forge logins"
      about="A linked login makes your @lazy on that forge count as your own request."
    >
      <ul className="rows">
        {logins.map((login) => (
          <Login key={login.api_url} {...login} />
        ))}
      </ul>
    </Section>
  );
}
