export const LEAST_GIT = "2.39";

/** Ubuntu 22.04's own is 2.34. */
export const NEWER_GIT =
  "On Ubuntu, get a newer one with `sudo add-apt-repository ppa:git-core/ppa && sudo apt-get install git`.";

/** The first MAJOR.MINOR in a program's or a package manager's words. */
export function versionIn(said: string): string | undefined {
  return /\d+\.\d+/.exec(said)?.[0];
}

export function isAtLeastVersion(said: string, least: string): boolean {
  return (versionIn(said) ?? "0").localeCompare(least, "en", { numeric: true }) >= 0;
}
