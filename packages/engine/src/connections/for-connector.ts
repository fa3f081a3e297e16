import type { TurnAssignment } from "@lazy/core/runner/assignment";
import type { Project } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";
import { type KeyedAccess, keylessAccess, type ModelUser, protocolFor } from "./model-access";

/** No stored key is decrypted for a connector, which uses its owner's. */
export async function onConnector(
  engine: Engine,
  id: string,
  project: Project,
  agent: ModelUser,
): Promise<KeyedAccess & { ranOn: string }> {
  const { name, user } = await engine.db.connector.findUniqueOrThrow({
    where: { id },
    include: { user: true },
  });
  const ranOn = `${name}, the connector of ${user.name}`;
  const { credential } = agent;
  if (credential === "none" || project.scripted) return { ...keylessAccess(credential), ranOn };
  const protocol = protocolFor(agent, credential, null);
  return {
    access: { kind: "own", provider: credential, protocol },
    keyOf: user.name,
    keyUserId: null,
    ranOn,
  };
}

/** Removes from an assignment what must not reach a person's machine, or open up its network. */
export function forConnector(assignment: TurnAssignment): TurnAssignment {
  const { sandbox, variables } = assignment;
  const asAnyones = ({ pattern }: { pattern: string }) => ({ pattern, set_by_operator: false });
  return {
    ...assignment,
    variables: variables.filter(({ is_secret }) => !is_secret),
    sandbox: {
      ...sandbox,
      allow_hosts: sandbox.allow_hosts.map(asAnyones),
      tool_hosts: sandbox.tool_hosts.map(asAnyones),
      private_hosts: [],
    },
  };
}
