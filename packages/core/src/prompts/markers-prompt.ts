import { nameSome } from "../text/name-some";

const NAMED = 100;

export function markersPrompt(paths: string[]): string {
  return `Before this turn closes: your commits still hold git's conflict markers, in ${nameSome(paths, paths.length, NAMED)}. The task cannot be accepted so.

Resolve each conflict so that both sides' work is kept, remove the markers, and commit.
`;
}
