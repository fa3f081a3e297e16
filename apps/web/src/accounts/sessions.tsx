import { useMutation, useQuery } from "@tanstack/react-query";
import { Monitor } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { ConfirmButton } from "@/ui/confirm-button";
import { Row } from "@/ui/row";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

export function Sessions(): ReactNode {
  const trpc = useTRPC();
  const sessions = useQuery(trpc.sessions.list.queryOptions());
  const revoke = useMutation(trpc.sessions.revoke.mutationOptions({ onSuccess: () => sessions.refetch() }));
  return (
    <Section title="Devices" about="The browsers where you are signed in.">
      <ul className="rows empty:hidden">
        {sessions.data?.map(({ id, device, created_at, is_current }) => (
          <Row
            key={id}
            icon={Monitor}
            title={device}
            detail={
              <>
                Signed in <Ago at={created_at} />
              </>
            }
          >
            {is_current ? (
              <Badge>This one</Badge>
            ) : (
              <ConfirmButton
                verb="Revoke"
                subject={device}
                consequence="It is signed out at once."
                mutation={revoke}
                onConfirm={() => revoke.mutate({ id })}
              />
            )}
          </Row>
        ))}
      </ul>
      <Failure error={sessions.error} />
    </Section>
  );
}
