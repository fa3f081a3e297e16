import { z } from "zod";

/**
 * The server cannot read a sandbox, so it first refuses `lazy_attach` with this. The gateway uploads the file
 * under the call's key and repeats the call, which is then answered from its receipt.
 */
export const wantedFileSchema = z.object({
  name: z.string(),
  caption: z.string(),
  max_bytes: z.number(),
  /** Completes "The file is 300 MB, and …" for a file that is larger. */
  limit: z.string(),
});

export type WantedFile = z.infer<typeof wantedFileSchema>;
