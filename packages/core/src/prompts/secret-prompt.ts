import { describeLeak, type Leak } from "../accept/leaks";
import { nameSome } from "../text/name-some";
import { joinSections } from "./briefing";

const NAMED = 100;

/** `floor` is the newest commit that the agent may not rewrite. */
export function secretPrompt(leaks: { inFiles: Leak[]; inHistory: Leak[] }, floor: string): string {
  const list = (some: Leak[]) => nameSome(some.map(describeLeak), some.length, NAMED);
  return joinSections([
    "Before this turn closes: you have committed the value of a secret variable, as it is or encoded. Lazy will not let it reach the origin.",
    leaks.inFiles.length
      ? `Take it out, and have the project read the variable when it runs: ${list(leaks.inFiles)}.`
      : "",
    leaks.inHistory.length
      ? `A further commit does not remove it from the history: ${list(leaks.inHistory)}. Amend or rebase your commits after ${floor}, so that none holds it.`
      : "",
    "If the text only happens to equal the secret and must stay, say so: a person can override this. Do not print the value, or disguise it.",
  ]);
}
