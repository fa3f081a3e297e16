import type { Settings } from "../settings/schema";
import { clip, oneLine } from "../text/harmless";
import { type DriverFacts, driverFacts } from "./driver-contract";

export type TaskFacts = {
  target: string;
  automation: Pick<Settings["automation"], "services" | "accept_check">;
  driver: Omit<DriverFacts, "hasCheck"> | false;
};

const CHECK_CHARS = 1000;

/** What an agent must always know, but which can change between its turns. */
export function factsPrompt({ target, automation, driver }: TaskFacts): string {
  const { services, accept_check: check } = automation;
  const names = Object.keys(services);
  return [
    `Your work lands on ${target}.`,
    names.length > 0 && `These services are already running, each at its name: ${names.join(", ")}.`,
    driver
      ? driverFacts({ ...driver, hasCheck: Boolean(check) })
      : check &&
        `After lazy_final, Lazy runs the project's check on your commits, in a fresh sandbox, and shows its result beside your report. So run it yourself first: ${clip(oneLine(check), CHECK_CHARS)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function changedFactsPrompt(facts: string): string {
  return `## As things stand now\n\nThis replaces all under "As things stand" in your instructions.\n\n${facts}`;
}
