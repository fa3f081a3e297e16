import { requiredStates, ruleOf } from "./rules";

/** A repository's merge queue into `main`. It moves only when a test calls `advance`. */
export function hostMergeQueue(repo, emit: (event: string, payload) => void) {
  const refOf = ({ pull, base }) => `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${base}`;

  /** Each entry's group holds it and all that are ahead of it. */
  async function buildGroups() {
    const { git, tip } = repo();
    let base = await tip("main");
    for (const entry of self.entries) {
      if (entry.base !== base) {
        if (entry.base) await git("update-ref", "-d", refOf(entry));
        const tree = await git("merge-tree", "--write-tree", base, entry.pull.head.sha);
        const message = `Group ${++self.built}`;
        Object.assign(entry, { base, commit: await git("commit-tree", tree, "-p", base, "-m", message) });
        await git("update-ref", refOf(entry), entry.commit);
        const merge_group = { head_sha: entry.commit, head_ref: refOf(entry), base_sha: base };
        emit("merge_group", { action: "checks_requested", merge_group });
      }
      base = entry.commit;
    }
  }

  const self = {
    entries: [],
    built: 0,
    has: (number: number) => self.entries.some(({ pull }) => pull.number === number),

    async add(number: number) {
      const pull = repo().pulls.find((one) => one.number === number);
      self.entries.push({ pull });
      emit("pull_request", { action: "enqueued", pull_request: pull });
      await buildGroups();
    },

    async remove(number: number, reason: string) {
      const entry = self.entries.find(({ pull }) => pull.number === number);
      self.entries = self.entries.filter((one) => one !== entry);
      await repo().git("update-ref", "-d", refOf(entry));
      entry.pull.leftQueue = reason;
      emit("pull_request", { action: "dequeued", pull_request: entry.pull, reason });
      await buildGroups();
    },

    /** Merges the first entry if the required checks have passed on its group, and drops it if one has failed. */
    async advance() {
      const [{ pull, commit }] = self.entries;
      const states = requiredStates(repo(), "main", commit);
      if (states.includes("failure")) return self.remove(pull.number, "failed_checks");
      if (states.includes("pending")) return;
      const method = ruleOf(repo(), "main", "merge_queue").merge_method.toLowerCase();
      await repo().merge(
        "github-merge-queue[bot]",
        pull.number,
        await repo().ownMessage(pull.number),
        method,
      );
      await self.remove(pull.number, "merged");
    },
  };
  return self;
}
