import { z } from "zod";

/** Names one attempt at one run. Any call but `rescue` with a stale one is refused as `stale_lease`. */
export const leaseSchema = z.object({ run_id: z.uuid(), attempt: z.number().int().positive() });
export type Lease = z.infer<typeof leaseSchema>;
