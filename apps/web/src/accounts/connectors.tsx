import type { ConnectorView } from "@lazy/core/runner/connectors";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Laptop } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

const POLL_MS = 5000;

function Doing({ connector }: { connector: ConnectorView }): ReactNode {
  const { sandboxed, shared_with, running, problem } = connector;
  const whose = shared_with.length ? `Shared with ${shared_with.join(", ")}` : "Your tasks only";
  return (
    <p className="wrap-anywhere text-faint text-xs">
      {whose} · {sandboxed ? "Sandboxed" : <span className="text-warn">No sandbox</span>} · Last contact{" "}
      <Ago at={connector.last_seen_at} />
      {running.map(({ project, code }, at) => (
        <span key={`${project} ${code}`}>
          {at ? ", " : " · Running "}
          <Link href={taskPath(project, code)} className="link">
            {code}
          </Link>
        </span>
      ))}
      {problem && <span className="block text-bad">{problem}</span>}
    </p>
  );
}

export function Connectors(): ReactNode {
  const trpc = useTRPC();
  const connectors = useQuery(trpc.connectors.list.queryOptions(undefined, { refetchInterval: POLL_MS }));
  const revoke = useMutation(
    trpc.connectors.revoke.mutationOptions({ onSuccess: () => connectors.refetch() }),
  );
  return (
    <Section title="Connectors" about="Your own machines, which run turns with your own agents and keys.">
      {connectors.data?.length ? (
        <ul aria-label="Connectors" className="rows">
          {connectors.data.map((connector) => (
            <li key={connector.id} className="flex items-center gap-2.5 py-2 pr-1.5 pl-3">
              <Laptop className="text-faint" />
              <div className="min-w-0 flex-1">
                <p className="flex items-baseline gap-2">
                  <span className="truncate font-medium">{connector.name}</span>
                  <span className={connector.online ? "text-good text-xs" : "text-faint text-xs"}>
                    {connector.online ? "Online" : "Offline"}
                  </span>
                </p>
                <Doing connector={connector} />
              </div>
              <ConfirmButton
                verb="Revoke"
                subject={connector.name}
                consequence="Its turns are cut off, and wait for a connector. The machine stays logged in: if it is lost, revoke its API token too."
                mutation={revoke}
                onConfirm={() => revoke.mutate({ id: connector.id })}
              />
            </li>
          ))}
        </ul>
      ) : (
        <CopyBlock what="command" text="lazy connect" />
      )}
      <Failure error={connectors.error} />
    </Section>
  );
}
