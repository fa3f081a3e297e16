import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Globe, KeyRound, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type McpServer, type McpServerTest, type Project, useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { Row } from "@/ui/row";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { McpCredentialDialog } from "./mcp-credential-dialog";

function TestResult({ test: { state, message, tools } }: { test: McpServerTest }) {
  if (state !== "working")
    return (
      <Callout tone="error" title="The test failed">
        {message}
      </Callout>
    );
  return (
    <>
      <Callout tone="good" title="It works">
        {message}
      </Callout>
      <ul aria-label="Tools" className="rows empty:hidden">
        {tools.map(({ name, description, read_only }) => (
          <Row key={name} title={<code className="text-xs">{name}</code>} detail={description}>
            {read_only && <Badge>Read-only</Badge>}
          </Row>
        ))}
      </ul>
    </>
  );
}

function describeCredential({ url, credential }: McpServer): ReactNode {
  if (!credential) return "Add one if the server needs it.";
  if (credential.url !== url) return `Not in use: it was saved for ${credential.url}`;
  return (
    <>
      {credential.hint && `Ends in ${credential.hint}. `}Saved <Ago at={credential.updated_at} />
    </>
  );
}

/** A test's result stands only for the address and the credential that were tested. */
const testedAs = ({ url, credential }: McpServer) => `${url} ${credential?.updated_at}`;

export function McpServerSection({ project, server }: { project: Project; server: McpServer }): ReactNode {
  const { name, url, command, credential } = server;
  const input = { project: project.name, name };
  const { mcpServers } = useTRPC();
  const client = useTRPCClient();
  const queries = useQueryClient();
  const [isEditing, setEditing] = useState(false);
  const reread = () => queries.invalidateQueries(mcpServers.list.queryFilter());
  const test = useMutation({ mutationFn: (_as: string) => client.mcpServers.test.query(input) });
  const remove = useMutation(mcpServers.removeCredential.mutationOptions({ onSuccess: reread }));
  const isCurrent = test.variables === testedAs(server);

  return (
    <Section title={name} about={!url && !command && "The Configuration no longer has this server."}>
      <ul className="rows">
        {url && (
          <Row icon={Globe} title={url} detail="Lazy calls it for the agent, from outside the sandbox.">
            <Button
              aria-label={`Test ${name}`}
              busy={test.isPending}
              onClick={() => test.mutate(testedAs(server))}
            >
              Test
            </Button>
          </Row>
        )}
        {command && (
          <Row
            icon={SquareTerminal}
            title={<code className="line-clamp-3 text-xs">{command.join(" ")}</code>}
            detail="It runs in each turn's sandbox. A trial, under Doctor, shows whether it starts."
          />
        )}
        {(url || credential) && (
          <Row
            icon={KeyRound}
            title={credential ? (credential.header ?? "Bearer token") : "No credential"}
            detail={describeCredential(server)}
          >
            <div className="flex max-sm:flex-col sm:gap-2.5">
              {project.can_administer && url && (
                <Button
                  tone="quiet"
                  aria-label={`${credential ? "Replace" : "Add"} the credential of ${name}`}
                  onClick={() => setEditing(true)}
                >
                  {credential ? "Replace" : "Add"}
                </Button>
              )}
              {project.can_administer && credential && (
                <ConfirmButton
                  verb="Remove"
                  subject={`the credential of ${name}`}
                  consequence="Later turns will not have it."
                  mutation={remove}
                  onConfirm={() => remove.mutate(input)}
                />
              )}
            </div>
          </Row>
        )}
      </ul>
      {url && credential && credential.url !== url && (
        <Callout tone="warning">
          The address has changed, so agents go without this server until its credential is replaced or
          removed.
        </Callout>
      )}
      {isCurrent && test.data && <TestResult test={test.data} />}
      {isCurrent && <Failure error={test.error} />}
      {isEditing && url && (
        <McpCredentialDialog
          server={{ ...input, url }}
          header={credential?.header ?? ""}
          onSaved={reread}
          onClose={() => setEditing(false)}
        />
      )}
    </Section>
  );
}
