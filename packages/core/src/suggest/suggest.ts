import { stringify } from "smol-toml";
import { LIMITS } from "../limits";
import { fileName } from "../text/file-name";
import { clip, oneLine } from "../text/harmless";
import { TOOL_NAME, toolNames, VERSION } from "../tools/tool";
import { pinsIn, VERSION_FILES } from "../tools/version-files";
import { cargo } from "./cargo";
import { type Chosen, chooseCommands } from "./choose-commands";
import { DEVCONTAINERS, devcontainer } from "./devcontainer";
import { folderOf, type Proposal, type ProposedTool, quote, type Repository, type Step } from "./folder";
import { go } from "./go";
import { jvm } from "./jvm";
import { node } from "./node";
import { python } from "./python";

/** `toml` is empty if there is nothing to propose. */
export type Suggestion = { toml: string; reasons: string[] };

const ECOSYSTEMS = [node, python, cargo, go, jvm];
const PACKAGE = /^(npm|pipx|cargo|go|gem|conda|aqua|github):/;
const MOST_FILES = 300;
const MOST_PROJECTS = 10;
const MOST_REASONS = 100;
/** A manifest in one of these folders is not one of the repository's own projects. */
const IGNORED_FOLDERS =
  /(^|\/)(\.[^/]*|docs?|website|examples?|samples?|demos?|templates?|tests?|testdata|fixtures|e2e|bench(es|marks?)?|fuzz|scripts|vendor|third[-_]party|node_modules)\//;

const depthOf = (path: string) => path.split("/").length - 1;
const shallowFirst = (paths: string[]) => paths.toSorted((one, other) => depthOf(one) - depthOf(other));

/** The files whose text `suggest` needs. */
export function filesToRead(paths: string[]): string[] {
  const isWanted = (path: string) =>
    VERSION_FILES.includes(fileName(path)) ||
    ECOSYSTEMS.some(({ manifests, reads }) => manifests.includes(fileName(path)) || reads?.test(path));
  const wanted = paths.filter(
    (path) =>
      [VERSION_FILES, DEVCONTAINERS].some((list) => list.includes(path)) ||
      (!IGNORED_FOLDERS.test(path) && isWanted(path)),
  );
  return shallowFirst(wanted).slice(0, MOST_FILES);
}

/**
 * The outermost folders with one of these manifests, at most two levels down.
 * Inner ones are their workspaces.
 */
function projectsIn(paths: string[], manifests: string[]): string[] {
  const found: string[] = [];
  const candidates = paths.filter(
    (path) => manifests.includes(fileName(path)) && depthOf(path) <= 2 && !IGNORED_FOLDERS.test(path),
  );
  for (const path of shallowFirst(candidates))
    if (found.length <= MOST_PROJECTS && !found.some((prefix) => path.startsWith(prefix)))
      found.push(path.slice(0, -fileName(path).length));
  return found;
}

/**
 * Rewrites a subfolder's proposal to run from the root.
 * Its pins become tools, since Lazy reads only the root's version files.
 */
function fromRoot(repository: Repository, prefix: string, proposal: Proposal): Proposal {
  if (!prefix) return proposal;
  const folder = folderOf(repository, prefix);
  const pins = pinsIn(folder.text).tools.map((pin) => ({ ...pin, from: folder.name(pin.source) }));
  const inside = (step?: Step) =>
    step && { ...step, command: `(cd ${quote(`./${prefix.slice(0, -1)}`)} && ${step.command})` };
  return {
    ...proposal,
    tools: [...pins, ...proposal.tools],
    install: inside(proposal.install),
    inputs: proposal.inputs?.map(folder.name),
    setup: inside(proposal.setup),
    check: inside(proposal.check),
  };
}

/** Proposes tools and commands, but never replaces what the project has set. */
export function suggest(repository: Repository, chosen: Chosen = { tools: {} }): Suggestion {
  const named = Object.keys(chosen.tools);
  const root = folderOf(repository, "");
  const pins = pinsIn(root.text);
  const container = devcontainer(root);
  // A person reviews the proposal, so it may name packages that are ignored in a version file.
  const packages = pins.ignored.flatMap(({ tool }) =>
    tool && PACKAGE.test(tool.name) && TOOL_NAME.test(tool.name) && VERSION.test(tool.version) ? [tool] : [],
  );
  const proposable = new Set(packages);
  const notes = pins.ignored.flatMap(({ tool, message }) => (tool && proposable.has(tool) ? [] : [message]));
  const found = ECOSYSTEMS.flatMap(({ manifests, propose }) => {
    const prefixes = projectsIn(repository.paths, manifests);
    if (prefixes.length > MOST_PROJECTS)
      notes.push(`Only the first ${MOST_PROJECTS} folders with a ${manifests[0]} were looked at.`);
    return prefixes
      .slice(0, MOST_PROJECTS)
      .map((prefix) => fromRoot(repository, prefix, propose(folderOf(repository, prefix))));
  });
  // A container's commands are written for people, and often rewrite lock files.
  if (container.setup && found.length)
    notes.push(`The commands of ${container.setup.from} are left out, as the manifests say what to install.`);
  const proposals = [found.length ? { ...container, setup: undefined } : container, ...found];

  const taken = toolNames([...pins.tools.map(({ name }) => name), ...named]);
  const tools: ProposedTool[] = [];
  const offered = [
    ...packages.map((tool) => ({ ...tool, from: tool.source })),
    ...proposals.flatMap((proposal) => proposal.tools),
  ];
  const isVague = ({ version }: ProposedTool) => Number(version === "latest");
  for (const tool of offered.toSorted((one, other) => isVague(one) - isVague(other))) {
    if (named.length + tools.length >= LIMITS.tools) break;
    if (taken.has(tool.name)) continue;
    tools.push(tool);
    taken.add(tool.name);
  }
  const commands = chooseCommands(proposals, chosen);
  notes.push(...commands.notes);
  const automation = {
    ...commands.settings,
    ...(tools.length > 0 && { tools: Object.fromEntries(tools.map(({ name, version }) => [name, version])) }),
  };
  if (!found.length)
    notes.push("No manifest of npm, pnpm, Yarn, uv, Poetry, pip, Cargo, Go, Maven or Gradle was found.");
  if (!commands.settings.accept_check && !chosen.accept_check)
    notes.push("No accept_check is proposed. Set it to the command that runs your tests.");
  const reasons = [
    ...pins.tools.map(
      ({ name, version, source }) => `${source} pins ${name} ${version}, which needs no setting.`,
    ),
    ...tools.map(({ name, version, from }) => `${name} ${version} is for ${from}.`),
    ...commands.reasons,
    ...proposals.flatMap((proposal) => proposal.notes ?? []),
    ...notes,
  ];
  return {
    toml: Object.keys(automation).length ? `${stringify({ automation }).trim()}\n` : "",
    reasons: reasons.slice(-MOST_REASONS).map((reason) => clip(oneLine(reason), 1000)),
  };
}
