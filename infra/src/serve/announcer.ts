import { styleText } from "node:util";
import { parseLogLine, readableLine } from "./log-lines";

export type Announcer = {
  /** Shows a child's line, and picks the set-up link out of it. */
  relay(source: string): (line: string) => void;
  ready(): void;
  troubled(problems: string[]): void;
};

/** What the launcher shows once its children run. A first run's set-up link always comes last. */
export function createAnnouncer(publicUrl: string): Announcer {
  let setupLink: string | undefined;
  let announced = false;
  const showLink = (): void => {
    if (!setupLink || !announced) return;
    console.log(
      `\nOpen this link to create the first account. It works once:\n\n    ${styleText("cyan", setupLink)}\n`,
    );
  };
  const announce = (text: string): void => {
    console.log(`\n${text}`);
    announced = true;
    showLink();
  };
  return {
    relay: (source) => (line) => {
      const link = parseLogLine(line)?.setupLink;
      if (!process.stdout.isTTY) console.log(line);
      else if (line.trim() && !link) console.log(readableLine(source, line));
      if (typeof link !== "string") return;
      setupLink = link;
      showLink();
    },
    ready: () => announce(`${styleText("green", "Lazy is ready")} at ${publicUrl}`),
    troubled(problems) {
      const list = problems.map((problem) => `\n  - ${problem}`).join("");
      announce(
        `${styleText("yellow", `Lazy is serving at ${publicUrl}, but cannot run a task yet:`)}${list}`,
      );
    },
  };
}
