import { type EvidenceFile, viewerQuery } from "@lazy/core/evidence/files";

/** The file on this page's own origin, which need not be the install's public address. */
export const sourceOf = ({ url }: EvidenceFile): string => new URL(url).pathname;

/** Opens the viewer on a file, or closes it. Only opening adds to the history, so Back closes it too. */
export function showFile(file: EvidenceFile | undefined): void {
  const isOpen = new URLSearchParams(location.search).has("file");
  const address = location.pathname + (file ? viewerQuery(file) : "");
  history[isOpen ? "replaceState" : "pushState"](null, "", address);
}
