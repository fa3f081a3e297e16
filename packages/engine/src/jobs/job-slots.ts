import { mayStartJob } from "@lazy/core/turns/job-shares";

export type Slotted = { key: string; share: string; run(): Promise<void> };

export type JobSlots<Job> = {
  /** Does nothing if a job with that key is here already. */
  add(job: Job): void;
  running(): Job[];
  waiting(): Job[];
  /** Whether a team that has no job under way could start one. */
  hasRoom(): boolean;
  /** Drops the waiting jobs, and takes no more. */
  close(): void;
};

/** Runs jobs, each within its share. A free slot goes to the share that holds the fewest; within one, in order. */
export function createJobSlots<Job extends Slotted>(): JobSlots<Job> {
  const running = new Map<string, Job>();
  const lines = new Map<string, Map<string, Job>>();
  let isClosed = false;
  const heldBy = (share: string) => [...running.values()].filter((job) => job.share === share).length;

  function fill(): void {
    // The sort is stable and a served share goes to the back, so equals take turns.
    const [first] = [...lines].sort(([one], [other]) => heldBy(one) - heldBy(other));
    if (!first) return;
    const [share, line] = first;
    const [job] = line.values();
    if (!job || !mayStartJob({ ofTeam: heldBy(share), inAll: running.size })) return;
    line.delete(job.key);
    lines.delete(share);
    if (line.size) lines.set(share, line);
    running.set(job.key, job);
    void job.run().finally(() => {
      running.delete(job.key);
      fill();
    });
    fill();
  }

  return {
    add(job) {
      const line = lines.get(job.share) ?? new Map<string, Job>();
      if (isClosed || running.has(job.key) || line.has(job.key)) return;
      lines.set(job.share, line.set(job.key, job));
      fill();
    },
    running: () => [...running.values()],
    waiting: () => [...lines.values()].flatMap((line) => [...line.values()]),
    hasRoom: () => mayStartJob({ ofTeam: 0, inAll: running.size }),
    close() {
      isClosed = true;
      lines.clear();
    },
  };
}
