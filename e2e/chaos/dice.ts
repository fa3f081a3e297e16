import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

export type Dice = ReturnType<typeof createDice>;

/** Each `stream` of a seed is its own sequence, so that what runs side by side cannot change the draws. */
export function createDice(seed: number, stream: number) {
  const generator = mersenne(Math.imul(seed, 1_000_003) + stream);
  const between = (least: number, most: number) => uniformInt(generator, least, most);
  return {
    between,
    oneIn: (times: number) => between(1, times) === 1,
    pick: <T>(choices: readonly T[]) => choices[between(0, choices.length - 1)] as T,
  };
}
