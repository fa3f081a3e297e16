/** Of one control worker. */
export const JOB_SLOTS = 24;
export const JOB_SLOTS_OF_TEAM = 8;

/** A team never takes more than it leaves free, so even several teams whose jobs hang leave room for the rest. */
export function mayStartJob(running: { ofTeam: number; inAll: number }): boolean {
  return running.ofTeam < Math.min(JOB_SLOTS_OF_TEAM, JOB_SLOTS - running.inAll);
}
