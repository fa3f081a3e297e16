import { send } from "../marks";

const FORGET_EVERY_MS = 200;

export type Groups = { add(leader: number, lasting: boolean): void; kill(lastingToo: boolean): void };

/** The process groups of commands: all that can be followed on a host with no /proc. */
export function trackGroups(): Groups {
  const groups = new Map<number, boolean>();
  // The number of a group that has emptied may go to somebody else's.
  setInterval(() => {
    for (const leader of groups.keys()) if (!send(-leader, 0)) groups.delete(leader);
  }, FORGET_EVERY_MS).unref();
  return {
    add: (leader, lasting) => void groups.set(leader, lasting),
    kill(lastingToo) {
      for (const [leader, lasting] of groups) {
        if (lasting && !lastingToo) continue;
        send(-leader, "SIGKILL");
        groups.delete(leader);
      }
    },
  };
}
