import type { FileKind } from "../evidence/files";

export const ATTACHMENTS_PATH = "/api/attachments";

/** A file that a person has uploaded. Its id goes in the `attachments` of a request. */
export type UploadView = {
  id: string;
  name: string;
  kind: FileKind;
  bytes: number;
  /** The bytes, for a session or an API token. */
  url: string;
  /** The picture as a model is shown it. Null if the file is no picture, or cannot be read as one. */
  picture_url: string | null;
};
