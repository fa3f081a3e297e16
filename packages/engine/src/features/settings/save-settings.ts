import { bareHost } from "@lazy/core/access/addresses";
import { allows } from "@lazy/core/access/roles";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { type Credential, credentialOf } from "@lazy/core/settings/agents";
import { type Check, checkLayer } from "@lazy/core/settings/check-layer";
import {
  describeChanges,
  resolveSettings,
  type SettingInForce,
  settingsInForce,
} from "@lazy/core/settings/layers";
import type { Settings } from "@lazy/core/settings/schema";
import { decodeText } from "@lazy/core/text/decode";
import { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { asMcpAddress, pinServer } from "../../connections/mcp-access";
import { checkHost } from "../../kernel/access/address-rule";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject, findVisibleTeam, type ProjectScope, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { layersOf, settingsOf } from "../../kernel/settings-of";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { asToolHost } from "../../runs/runner-settings";
import { type SettingsView, showSettings } from "./show-settings";

export const checkSettingsInput = projectInput.extend({
  toml: z
    .string()
    .refine((text) => Buffer.byteLength(text) <= LIMITS.settingsFileBytes, {
      message: `the limit is ${LIMITS.settingsFileBytes / 1024 ** 2} MB`,
      abort: true,
    })
    .overwrite((text) => decodeText(Buffer.from(text))),
});

export const saveSettingsInput = checkSettingsInput.extend({
  /** The revision that was edited. The save is refused if there is a newer one. */
  revision: z.number().int().min(0).optional(),
});

/** What saving this text would give. `settings` is null if it has faults. */
export async function checkSettings(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof checkSettingsInput>,
): Promise<Check & { settings: SettingInForce[] | null }> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const layers = { ...layersOf(engine, project), configuration: input.toml };
  const check = checkLayer(layers, "configuration");
  return { ...check, settings: check.faults.length ? null : settingsInForce(layers) };
}

export async function saveSettings(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof saveSettingsInput>,
): Promise<SettingsView> {
  const { toml } = input;
  const scope = await findProject(engine, caller, input.project, "administer");
  const seen = await refreshIfReachable(engine, scope.project);
  const settings = await admitConfiguration(engine, caller, { ...scope, project: seen }, toml, "saved");
  const layers = { ...layersOf(engine, seen), configuration: toml };

  await transact(engine, async (change) => {
    const { tx, now } = change;
    const projectId = seen.id;
    await lockProject(change, projectId);
    const project = await tx.project.findUniqueOrThrow({ where: { id: projectId } });
    if (toml === project.configurationToml) return;
    const latest = await tx.configuration.count({ where: { projectId } });
    if ((input.revision ?? latest) !== latest) {
      throw new LazyError(
        "wrong_status",
        "Someone else has saved the configuration since you opened it. Look at their change in the history, then save yours on top of it.",
      );
    }
    const operatorAddresses = operatorAddressesIn(settings, change, project, caller);
    await tx.configuration.create({
      data: { projectId, revision: latest + 1, toml, author: caller.name, createdAt: now },
    });
    await tx.project.update({
      where: { id: projectId },
      data: { configurationToml: toml, operatorAddresses },
    });
    const changes = describeChanges(layersOf(change, project), layers);
    await audit(change, scope, caller, "settings.saved", `revision ${latest + 1}: ${changes}`);
    change.signal(topics.project(projectId));
    await change.enqueue("project.tidy", projectId);
  });
  return showSettings(engine, caller, input);
}

/**
 * The settings that this Configuration would give. Throws if it has faults, or if this person may not set it.
 */
export async function admitConfiguration(
  engine: Engine,
  caller: Person,
  { team, project: seen }: ProjectScope,
  toml: string,
  undone: "saved" | "tried",
): Promise<Settings> {
  const layers = { ...layersOf(engine, seen), configuration: toml };
  const { faults } = checkLayer(layers, "configuration");
  if (faults.length) throw new LazyError("invalid", `${faults.join(" ")} Nothing was ${undone}.`);
  const settings = resolveSettings(layers);
  const { role } = await findVisibleTeam(engine, caller, team.slug);
  const known = endpointsIn(settingsOf(engine, seen));
  for (const { endpoint, credential } of endpointsIn(settings)) {
    const isKnown = known.some((one) => one.endpoint === endpoint && one.credential === credential);
    if (!isKnown && !allows(role, "administer"))
      throw new LazyError(
        "forbidden",
        `${endpoint} would be sent the team's key, so only an admin of the team can add it. Ask one, or give the project a key with an endpoint of its own. Nothing was ${undone}.`,
      );
    const setByOperator = caller.isOperator || seen.operatorAddresses.includes(endpoint);
    await checkHost(engine, bareHost(new URL(endpoint)), { setByOperator, ifUnknown: "invalid" });
  }
  const knownServers = serverUrlsIn(settingsOf(engine, seen));
  for (const url of serverUrlsIn(settings))
    if (!knownServers.includes(url)) await pinServer(engine, url, caller.isOperator);
  return settings;
}

/** The operator vouches only for addresses that they add, not for those that they happen to save again. */
export function operatorAddressesIn(
  settings: Settings,
  install: Pick<Engine, "env">,
  project: ProjectScope["project"],
  caller: Person,
): string[] {
  const before = addressesIn(settingsOf(install, project));
  return addressesIn(settings).filter((address) =>
    before.includes(address) ? project.operatorAddresses.includes(address) : caller.isOperator,
  );
}

/** Each profile's endpoint, with the kind of key that is sent to it. */
function endpointsIn({ agents }: Settings): { endpoint: string; credential: Credential }[] {
  return Object.values(agents).flatMap((profile) =>
    profile.endpoint ? { endpoint: profile.endpoint, credential: credentialOf(profile) } : [],
  );
}

const serverUrlsIn = ({ mcp }: Settings): string[] => Object.values(mcp).flatMap(({ url }) => url ?? []);

function addressesIn(settings: Settings): string[] {
  const { allow_hosts, tool_hosts } = settings.sandbox;
  return [
    ...endpointsIn(settings).map(({ endpoint }) => endpoint),
    ...serverUrlsIn(settings).map(asMcpAddress),
    ...allow_hosts,
    ...tool_hosts.map(asToolHost),
  ];
}
