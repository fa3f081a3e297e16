import { type EvidenceFile, viewerQuery } from "@lazy/core/evidence/files";
import type { MouseEvent } from "react";

/** What the viewer needs of an agent's file or of an attachment. */
export type ViewedFile = Pick<EvidenceFile, "name" | "kind" | "bytes" | "url"> & { caption?: string };

/** The file on this page's own origin, which need not be the install's public address. */
export function sourceOf({ url }: { url: string }): string {
  const { pathname, search } = new URL(url);
  return pathname + search;
}

/** Opens the viewer at this query, or closes it. Only opening adds to the history, so Back closes it too. */
export function showInViewer(query = ""): void {
  const isOpen = ["file", "attachment"].some((name) => new URLSearchParams(location.search).has(name));
  history[isOpen ? "replaceState" : "pushState"](null, "", location.pathname + query);
}

export const showFile = (file: EvidenceFile | undefined): void => showInViewer(file && viewerQuery(file));

/** The props of a link that opens the viewer without a page load. */
export function viewerLink(query: string): { href: string; onClick(event: MouseEvent): void } {
  return {
    href: query,
    onClick(event) {
      if (event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      showInViewer(query);
    },
  };
}
