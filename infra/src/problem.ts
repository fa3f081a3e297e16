/** An expected failure. Its message names the cause and the next step, and is shown without a stack. */
export class Problem extends Error {}

export function reasonOf(error: unknown): string {
  // A connection tried on several addresses fails with an empty message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
