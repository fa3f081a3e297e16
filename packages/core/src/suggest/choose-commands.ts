import { LIMITS } from "../limits";
import { installFilter } from "../snapshots/install-files";
import type { Proposal, Step } from "./folder";

type Command = "install" | "setup" | "accept_check";
type Commands = { [key in Command]?: string | undefined } & { install_inputs?: string[] };

/** What the project's `[automation]` already sets. */
export type Chosen = Commands & { tools: Record<string, string> };

const joined = (steps: Step[]) => steps.map(({ command }) => command).join(" && ");

/** The .gitignore pattern that matches this path alone. */
const patternOf = (path: string) => `/${path.replace(/[\\*?[\]]| $/g, "\\$&")}`;

/** Patterns for the inputs that `install` would not see otherwise. */
function missingInputs(proposals: Proposal[], own: string[]): string[] {
  const isSeen = installFilter(own);
  const patterns = proposals
    .flatMap(({ inputs }) => inputs ?? [])
    .filter((path) => !isSeen(path) && !/\p{C}|[\u2028\u2029]/u.test(path))
    .map(patternOf)
    .filter((pattern) => pattern.length <= LIMITS.addressChars && !own.includes(pattern));
  return [...new Set(patterns)].slice(0, LIMITS.listEntries - own.length);
}

/** Joins the proposals' steps into settings, and leaves out those that would clash with the project's own. */
export function chooseCommands(
  proposals: Proposal[],
  chosen: Chosen,
): { settings: Commands; reasons: string[]; notes: string[] } {
  const steps: Record<Command, Step[]> = {
    install: proposals.flatMap(({ install }) => install ?? []),
    setup: proposals.flatMap(({ setup }) => setup ?? []),
    accept_check: proposals.flatMap(({ check }) => check ?? []),
  };
  const settings: Commands = {};
  const reasons: string[] = [];
  const notes: string[] = [];

  // `install` and `setup` are two halves of one job. Beside a command of the project's own, the other half
  // might install everything again, or undo it.
  for (const group of [["install", "setup"], ["accept_check"]] satisfies Command[][]) {
    const offered = group.filter((key) => steps[key].length > 0);
    const own = group.filter((key) => chosen[key] && chosen[key] !== joined(steps[key]));
    if (own.length === 0) {
      for (const key of offered) {
        settings[key] = joined(steps[key]);
        reasons.push(...steps[key].map(({ command, from }) => `${key} runs \`${command}\` for ${from}.`));
      }
    } else if (offered.length > 0) {
      const stays = `The project's own ${own.join(" and ")} ${own.length > 1 ? "stay" : "stays"}.`;
      const wouldBe = offered.map(
        (key) => `\`${joined(steps[key])}\`${group.length > 1 ? ` as ${key}` : ""}`,
      );
      notes.push(`${stays} Its files suggest ${wouldBe.join(", and ")}.`);
    }
  }

  const ownInputs = chosen.install_inputs ?? [];
  const inputs = missingInputs(proposals, ownInputs);
  if (inputs.length === 0) return { settings, reasons, notes };
  if (!settings.install)
    return {
      settings,
      reasons,
      notes: [...notes, `That install would need ${inputs.join(", ")} in install_inputs.`],
    };
  return {
    // The last pattern wins, so the project's own go last.
    settings: { install: settings.install, install_inputs: [...inputs, ...ownInputs], ...settings },
    reasons: [...reasons, `install also reads ${inputs.join(", ")}.`],
    notes,
  };
}
