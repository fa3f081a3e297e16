/** A run's place on its runner. */
export type Slot = {
  /** Gives the place up until the returned function is called. Several may overlap. */
  lend(): () => void;
  release(): void;
};

export type Slots = { hasFree(): boolean; take(): Slot };

/**
 * A run whose wait is over goes on at once, even if that puts the runner over its count: its agent is in
 * memory already, and no new run is claimed until enough have ended. So nothing ever waits for a slot.
 */
export function createSlots(count: number, onChange: () => void): Slots {
  const runs = new Set<{ waits: number }>();
  return {
    hasFree: () => [...runs].filter(({ waits }) => waits === 0).length < count,
    take() {
      const run = { waits: 0 };
      runs.add(run);
      const change = (by: number) => {
        run.waits += by;
        onChange();
      };
      return {
        lend() {
          change(1);
          return () => change(-1);
        },
        release() {
          runs.delete(run);
          onChange();
        },
      };
    },
  };
}
