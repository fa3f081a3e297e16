import { revokeTokenInput } from "@lazy/engine/features/accounts/api-tokens";
import {
  listOwnConnectors,
  listTeamConnectors,
  registerConnector,
  registerConnectorInput,
  revokeConnector,
} from "@lazy/engine/features/connectors/connectors";
import { teamInput } from "@lazy/engine/kernel/access/scope";
import { asPerson, connectorHolder, futureRunner, person, router } from "../procedures";

export const connectors = router({
  register: futureRunner.input(registerConnectorInput).mutation(asPerson(registerConnector)),
  list: connectorHolder.query(asPerson(listOwnConnectors)),
  ofTeam: person.input(teamInput).query(asPerson(listTeamConnectors)),
  revoke: connectorHolder.input(revokeTokenInput).mutation(asPerson(revokeConnector)),
});
