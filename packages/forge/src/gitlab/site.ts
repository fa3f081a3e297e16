import type { ForgeWords } from "@lazy/core/forge/words";
import type { ForgeKind } from "../forge-kind";

export const GITLAB: ForgeWords = { name: "GitLab", pull: "merge request", mark: "!" };

/** A project is in a user's namespace, or in a group that may be nested. */
export const PROJECT_PATH = /^[\w.-]+(?:\/[\w.-]+)+$/;

export const homeOf = (apiUrl: string): string => apiUrl.replace(/\/api(?:\/v4)?$/, "");

/** A server under a relative URL root has that root in its HTTP origins, where it reads like one more group. */
export const locate: ForgeKind["locate"] = ({ site, path }, apiUrl) => {
  const home = homeOf(apiUrl ?? site.replace(/^https:\/\/altssh\.gitlab\.com$/, "https://gitlab.com"));
  const root = `${new URL(home).pathname.slice(1)}/`;
  const names = path.startsWith(root) ? [path.slice(root.length), path] : [path];
  const repository = names.find((name) => PROJECT_PATH.test(name));
  return repository ? { repository, apiUrl: `${home}/api/v4` } : null;
};
