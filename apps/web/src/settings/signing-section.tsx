import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { CopyBlock } from "@/ui/copy";
import { Section } from "@/ui/section";

export function SigningSection({ project }: { project: string }): ReactNode {
  const { data: key, error } = useQuery(useTRPC().settings.signingKey.queryOptions({ project }));
  if (key === undefined && !error) return null;
  const about = key
    ? `Lazy signs its commits with this key, as ${key.email} (identity.email). For the forge to show them as verified, add it to the SSH keys of the account that has this address, as a signing key.`
    : "With git.sign in the Configuration, Lazy signs the commits that it lands and pushes.";
  return (
    <Section title="Commit signing" about={about}>
      {key && <CopyBlock what="public key" text={key.public_key} />}
      <Failure error={error} />
    </Section>
  );
}
