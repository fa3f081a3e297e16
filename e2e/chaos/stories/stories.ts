import type { Dice } from "../dice";
import type { Ledger } from "../ledger";
import type { Person } from "./person";
import { type Projects, RAISED, TIGHT } from "./projects";

/** `size` bounds a story's rounds, and a cluster's children. */
type Setting = { dice: Dice; size: number; projects: Projects; ledger: Ledger };

type Story = { project: keyof Projects; tell(person: Person, setting: Setting): Promise<unknown> };

async function runCluster(person: Person, { dice, size, ledger }: Setting): Promise<void> {
  const [children, rounds] = [dice.between(2, Math.max(2, Math.min(size, 4))), dice.between(1, size)];
  const codes = [..."abcd"].slice(0, children).map((one) => `${person.task}-${one}`);
  ledger.toLand.push(person.task, ...codes);
  for (const task of codes) ledger.words.push({ task, word: `word-${task}`, as: "prompt" });
  await person.start({ children, rounds, mostRounds: RAISED.rounds });
  const { status, ending } = await person.rest();
  if (ending !== "final") throw new Error(`Its driver left it ${status}, as ${ending}.`);
  await person.accept();
}

/** What people do to Lazy. A story's name begins its task's code, by which the agent knows its part. */
export const STORIES = {
  cluster: { project: "plain", tell: runCluster },

  "checked-cluster": { project: "checked", tell: runCluster },

  mend: {
    project: "checked",
    async tell(person, { ledger }) {
      ledger.toLand.push(person.task);
      await person.start();
      // The work is broken until there has been feedback, so this accept must be refused.
      await person.tryToAccept();
      // A check whose worker died three times has no result, and then nothing was mended.
      do await person.unblock();
      while ((await person.checkResult()) !== "passed");
      await person.accept();
    },
  },

  stack: {
    project: "checked",
    async tell(person, { dice, ledger }) {
      const { task } = person;
      const [good, broken] = [[task, `${task}-a`, `${task}-b`], `${task}-broken`];
      ledger.toLand.push(...good);
      const all = good.toSpliced(dice.between(1, good.length), 0, broken);
      for (const code of all) await person.start(undefined, code);
      await person.acceptTogether(all, good);
      await person.close(broken);
    },
  },

  feedback: {
    project: "plain",
    async tell(person, { dice, size, ledger }) {
      ledger.toLand.push(person.task);
      await person.start();
      await person.note();
      for (let rounds = dice.between(1, 3 * size); rounds > 1; rounds--) {
        await person.unblock();
        if (dice.oneIn(3)) await person.note();
        if (dice.oneIn(12)) await person.stop();
      }
      // This unblock delivers whatever still waits.
      // A stop whose connection was cut may arrive as late as this.
      do await person.unblock();
      while ((await person.rest()).ending === "stopped");
      await person.accept();
    },
  },

  pull: {
    project: "hosted",
    async tell(person, { dice, size, ledger, projects }) {
      const { task } = person;
      const { repo } = projects.hosted;
      ledger.toLand.push(task);
      await person.start();
      await person.rest();
      const number = await person.submit();
      for (let rounds = dice.between(1, size); rounds > 0; rounds--) {
        const word = person.newWord();
        if (dice.oneIn(2)) repo.comment("ana", number, word);
        else repo.review("ana", number, { lines: [{ body: word, path: `${task}.txt`, line: 1 }] });
        ledger.words.push({ task, word, as: "comment" });
        const pushed = () => repo.git("show", `lazy/${task}:${task}.txt`);
        await person.until(`${word} on its pull request`, async () =>
          (await pushed()).split("\n").includes(word),
        );
      }
      await person.accept();
    },
  },

  crash: {
    project: "tight",
    async tell(person) {
      await person.start();
      await person.rest();
      await person.close();
    },
  },

  stubborn: {
    project: "tight",
    async tell(person) {
      await person.start({ children: 1, rounds: 5, mostRounds: TIGHT.rounds });
      await person.rest();
      await person.addChild(`${person.task}-late`);
      await person.rest();
      for (const ending of ["-late", "-a", ""]) await person.close(person.task + ending);
    },
  },
} satisfies Record<string, Story>;

export type StoryName = keyof typeof STORIES;
