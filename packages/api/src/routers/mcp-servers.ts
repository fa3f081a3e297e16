import {
  removeCredential,
  setCredential,
  setCredentialInput,
} from "@lazy/engine/features/mcp-servers/credentials";
import { listServers, serverInput } from "@lazy/engine/features/mcp-servers/list-servers";
import { testServer } from "@lazy/engine/features/mcp-servers/test-server";
import { projectInput } from "@lazy/engine/kernel/access/scope";
import { asPerson, person, router } from "../procedures";

export const mcpServers = router({
  list: person.input(projectInput).query(asPerson(listServers)),
  test: person.input(serverInput).query(asPerson(testServer)),
  setCredential: person.input(setCredentialInput).mutation(asPerson(setCredential)),
  removeCredential: person.input(serverInput).mutation(asPerson(removeCredential)),
});
