import type { EvidenceFile } from "./files";

/** What a reviewer has to go on, beside the diff and the report. */
export type Evidence = {
  files: EvidenceFile[];
};
