import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Loading } from "@/shell/loaded";
import { CopyBlock } from "@/ui/copy";
import { TextField } from "@/ui/field";
import { Segments } from "@/ui/segments";

const WAYS = { token: "Token (HTTPS)", key: "Deploy key (SSH)" };

/** Gives the form around it either a `token` or a `deploy_key_id` field. */
export function OriginAccess({ team }: { team: string }): ReactNode {
  const [way, setWay] = useState<keyof typeof WAYS>("token");
  const key = useMutation(useTRPC().teams.createDeployKey.mutationOptions());
  const choose = (next: keyof typeof WAYS) => {
    setWay(next);
    if (next === "key" && (key.isIdle || key.isError)) key.mutate({ team });
  };
  return (
    <>
      <div className="flex flex-col gap-1.5">
        <p className="font-medium">Sign in to it with</p>
        <Segments label="Sign in to it with" options={WAYS} value={way} onChange={choose} />
      </div>
      {way === "token" ? (
        <TextField
          label="Access token"
          name="token"
          type="password"
          optional
          hint="It must be allowed to read and push. It is stored encrypted."
        />
      ) : key.data ? (
        <div className="flex flex-col gap-1.5">
          <input type="hidden" name="deploy_key_id" value={key.data.id} />
          <CopyBlock what="public key" text={key.data.public_key} />
          <p className="text-faint text-xs">
            Add this to the repository as a deploy key with write access, then create the project.
          </p>
        </div>
      ) : key.error ? (
        <Failure error={key.error} />
      ) : (
        <Loading />
      )}
    </>
  );
}
