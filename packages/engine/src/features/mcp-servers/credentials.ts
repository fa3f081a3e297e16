import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { RESERVED_HEADER } from "@lazy/core/models/headers";
import { z } from "zod";
import { asHeader, remoteAccess } from "../../connections/mcp-access";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { hintOf } from "../../kernel/secrets";
import { settingsOf } from "../../kernel/settings-of";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { configuredServer, serverInput } from "./list-servers";
import { type ServerTest, tryServer } from "./test-server";

const MCP_HEADER = /^(mcp-(session-id|protocol-version)|last-event-id)$/i;

export const setCredentialInput = serverInput.extend({
  value: z
    .string()
    .trim()
    .max(LIMITS.secretChars, `the limit is ${LIMITS.secretChars} characters`)
    .regex(/^[\x20-\x7e]*$/, "this holds line breaks or unusual characters; copy it again")
    .refine(
      (value) => value.length - value.lastIndexOf(" ") > LIMITS.leastSecretChars,
      `a credential needs ${LIMITS.leastSecretChars} characters or more, or masking it would damage other text`,
    ),
  /** The header whose whole value it is. With none, it is a Bearer token. */
  header: z
    .string()
    .trim()
    .max(LIMITS.nameChars, `the limit is ${LIMITS.nameChars} characters`)
    .regex(/^([\w-]+:?)?$/, "give only the header's name, such as X-Api-Key")
    .overwrite((header) => header.replace(/:$/, ""))
    .refine(
      (header) => !RESERVED_HEADER.test(header) && !MCP_HEADER.test(header),
      "Lazy sets this header itself",
    )
    .nullish(),
  /** The address that the person was shown. If the server has another by now, the credential is not sent. */
  url: z.string().max(LIMITS.addressChars).optional(),
});

/** Saves a credential that the server accepts, for the address that the server has now. */
export async function setCredential(
  engine: Engine,
  caller: Person,
  { name, ...input }: z.infer<typeof setCredentialInput>,
): Promise<ServerTest> {
  const scope = await findProject(engine, caller, input.project, "administer");
  const { project } = scope;
  const { url, command: _, ...timeouts } = configuredServer(settingsOf(engine, project), name);
  if (!url)
    throw new LazyError(
      "invalid",
      `${name} is a command, which takes no credential. Give it a secret in Settings → Environment.`,
    );
  if ((input.url ?? url) !== url)
    throw new LazyError(
      "wrong_status",
      `Someone has changed the address of ${name} to ${url}. The credential was neither sent nor saved. If that address is right, save it again.`,
    );
  const header = input.header || null;
  const value = header ? input.value : input.value.replace(/^bearer +/i, "");
  const access = { ...(await remoteAccess(engine, project, url)), credential: asHeader(header, value) };
  const test = await tryServer({ name, access, ...timeouts });
  if (test.state !== "working")
    throw new LazyError(
      "key_rejected",
      `The credential was not saved, as ${name} failed its test. ${test.message}`,
    );

  const projectId = project.id;
  const stored = { url, header, hint: hintOf(value), sealedValue: engine.secrets.seal(value, projectId) };
  await transact(engine, async (change) => {
    const { mcpCredential } = change.tx;
    await lockProject(change, projectId);
    if ((await mcpCredential.count({ where: { projectId, name: { not: name } } })) >= LIMITS.mcpServers)
      throw new LazyError(
        "over_limit",
        `A project can have credentials for ${LIMITS.mcpServers} MCP servers. Remove one that is not in use.`,
      );
    await mcpCredential.upsert({
      where: { projectId_name: { projectId, name } },
      create: { projectId, name, ...stored },
      update: stored,
    });
    await audit(change, scope, caller, "mcp_credential.set", `${name}, at ${url}`);
    change.signal(topics.project(projectId));
  });
  return test;
}

export async function removeCredential(
  engine: Engine,
  caller: Person,
  { name, ...input }: z.infer<typeof serverInput>,
): Promise<{ removed: boolean }> {
  const scope = await findProject(engine, caller, input.project, "administer");
  return transact(engine, async (change) => {
    const where = { projectId: scope.project.id, name };
    const { count } = await change.tx.mcpCredential.deleteMany({ where });
    if (count) await audit(change, scope, caller, "mcp_credential.removed", name);
    change.signal(topics.project(scope.project.id));
    return { removed: count > 0 };
  });
}
