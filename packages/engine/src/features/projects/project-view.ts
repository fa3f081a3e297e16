import { allows } from "@lazy/core/access/roles";
import type { ForgeWords } from "@lazy/core/forge/words";
import type { AgentProfile } from "@lazy/core/settings/agents";
import { agentProfiles } from "@lazy/core/settings/choose-agent";
import type { Settings } from "@lazy/core/settings/schema";
import { wordsOf } from "@lazy/forge/forges";
import type { ProjectScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { gitPath, projectName, projectUrl } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";

export type ProjectView = {
  /** `team/slug`. */
  name: string;
  team: string;
  slug: string;
  url: string;
  /** Null if Lazy hosts the repository. */
  origin: string | null;
  /** Null if it is connected to no forge. */
  forge: ForgeWords | null;
  clone_url: string;
  /** Null while the repository has no commit. */
  default_branch: string | null;
  scripted: boolean;
  can_steer: boolean;
  can_administer: boolean;
  agents: Omit<AgentProfile, "command">[];
  default_agent: string;
  /** The profile for each type of task that has one of its own. */
  agents_by_type: Settings["agent"]["by_type"];
  settings_notices: string[];
  /** Its settings name no tool, `install`, `setup` or `accept_check`. */
  needs_set_up: boolean;
  /** Its settings name an `install`, so its runs use snapshots. */
  has_install: boolean;
};

export async function projectViews(engine: Engine, scopes: ProjectScope[]): Promise<ProjectView[]> {
  const links = await engine.db.forgeLink.findMany({
    where: { projectId: { in: scopes.map(({ project }) => project.id) } },
    select: { projectId: true, forge: true },
  });
  const words = new Map(links.map(({ projectId, forge }) => [projectId, wordsOf(forge)]));
  return scopes.map((scope) => viewOf(engine, scope, words.get(scope.project.id) ?? null));
}

export async function projectView(engine: Engine, scope: ProjectScope): Promise<ProjectView> {
  return (await projectViews(engine, [scope]))[0] as ProjectView;
}

function viewOf(engine: Engine, scope: ProjectScope, forge: ForgeWords | null): ProjectView {
  const { team, project } = scope;
  const settings = settingsOf(engine, project);
  const { tools, install, setup, accept_check } = settings.automation;
  return {
    name: projectName(scope),
    team: team.slug,
    slug: project.slug,
    url: projectUrl(engine, scope),
    origin: project.origin,
    forge,
    clone_url: engine.env.publicUrl + gitPath(scope),
    default_branch: project.defaultBranch,
    scripted: project.scripted,
    can_steer: allows(scope.role, "steer"),
    can_administer: allows(scope.role, "administer"),
    agents: agentProfiles(settings).map(({ command: _, ...profile }) => profile),
    default_agent: settings.agent.agent_id,
    agents_by_type: settings.agent.by_type,
    settings_notices: project.settingsNotices,
    needs_set_up: !project.scripted && !install && !setup && !accept_check && Object.keys(tools).length === 0,
    has_install: Boolean(install),
  };
}
