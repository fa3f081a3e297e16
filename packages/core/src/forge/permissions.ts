import type { ForgeWords } from "./words";

const CONSEQUENCES = {
  push: ({ pull }) => `Lazy cannot push, so no task can land or open a ${pull}`,
  workflows: () => "A task that changes a CI definition cannot be pushed",
  pulls: ({ pull }) => `Lazy cannot open, update or merge a ${pull}`,
  merge: ({ pull }) => `An accept in Lazy cannot merge a ${pull}, so people must merge it themselves`,
  comments: () => "Lazy cannot answer comments",
  issues: () => "Lazy cannot import issues, or take up an @lazy on one",
  writers: () => "Lazy cannot tell who may write to the repository, so their comments may not reach an agent",
  checks: () => "Lazy cannot see CI, so a failed check starts no turn",
  otherChecks: ({ name }) => `Lazy sees only ${name}'s own CI and commit statuses, not other apps' checks`,
  logs: () => "An agent is told that a check failed, but gets no log",
  gate: () => "Lazy cannot set its status lazy/accept",
  mergeGroups: () => "A merge queue that requires lazy/accept waits for Lazy's next poll",
} satisfies Record<string, (words: ForgeWords) => string>;

/** Something that Lazy does on a forge, and that a token may not be allowed. */
export type Permission = keyof typeof CONSEQUENCES;

/** `remedy` is a sentence that says what to grant, by the forge's own names. */
export type MissingPermission = {
  permission: Permission;
  remedy: string;
  /** The forge has no way to tell, so the token may have it. */
  isUntested?: boolean;
};

/** What will not work, and what to do about it: one text for each remedy. */
export function explainMissing(words: ForgeWords, missing: MissingPermission[]): string[] {
  return [...new Set(missing.map(({ remedy }) => remedy))].map((remedy) => {
    const lost = missing.filter((one) => one.remedy === remedy);
    const doubt = lost.every(({ isUntested }) => isUntested)
      ? `Not tested, because ${words.name} does not say. If the permission is missing: `
      : "";
    return `${doubt}${lost.map(({ permission }) => CONSEQUENCES[permission](words)).join(". ")}. ${remedy}`;
  });
}
