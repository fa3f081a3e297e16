import * as gitbeaker from "@gitbeaker/rest";
import { z } from "zod";
import type { Site } from "../forge-kind";
import { errorMessage, statusOf } from "../http/failures";
import { requesterFor } from "./requester";
import { type Project, projectShape } from "./shapes";
import { homeOf } from "./site";

export const FULL_PAGES = { perPage: 100 };

export function createApi(site: Site, token: string) {
  // As `oauthToken`, any token goes in the one header that the address guard drops on a redirect to another host.
  const options = {
    host: homeOf(site.apiUrl),
    oauthToken: token,
    requesterFn: requesterFor(site),
    rateLimits: {},
    queryTimeout: null,
  };
  return {
    branches: new gitbeaker.Branches(options),
    commits: new gitbeaker.Commits(options),
    issues: new gitbeaker.Issues(options),
    jobs: new gitbeaker.Jobs(options),
    labels: new gitbeaker.ProjectLabels(options),
    members: new gitbeaker.ProjectMembers(options),
    mergeRequests: new gitbeaker.MergeRequests(options),
    mergeTrains: new gitbeaker.MergeTrains(options),
    pipelines: new gitbeaker.Pipelines(options),
    projects: new gitbeaker.Projects(options),
    repositories: new gitbeaker.Repositories(options),
    tokens: new gitbeaker.PersonalAccessTokens(options),
    users: new gitbeaker.Users(options),
    onIssue: {
      discussions: new gitbeaker.IssueDiscussions(options),
      notes: new gitbeaker.IssueNotes(options),
      awards: new gitbeaker.IssueNoteAwardEmojis(options),
    },
    onPull: {
      discussions: new gitbeaker.MergeRequestDiscussions(options),
      notes: new gitbeaker.MergeRequestNotes(options),
      awards: new gitbeaker.MergeRequestNoteAwardEmojis(options),
    },
  };
}

export type Client = {
  api: ReturnType<typeof createApi>;
  /** The project's path, which the API takes for its id. */
  at: string;
  /** Begins each key of a cache, so that nothing read with one token is given to another. */
  scope: string;
  project(): Promise<Project>;
  webUrl(): Promise<string>;
};

export function createClient(site: Site, at: string, token: string): Client {
  const api = createApi(site, token);
  const project = async () => projectShape.parse(await api.projects.show(at));
  let webUrl: string | undefined;
  return {
    ...{ api, at, project },
    scope: [site.apiUrl, at, token].join(" "),
    webUrl: async () => (webUrl ??= (await project()).web_url),
  };
}

/** A catch handler for something that the project does not have. A project that is out of reach is an error. */
export function nullIfMissing(error: unknown): null {
  if (statusOf(error) === 404 && !/^Project Not Found/i.test(errorMessage(error))) return null;
  throw error;
}

/**
 * A catch handler that gives `fallback` if the project has this feature turned off, for which GitLab answers 403.
 * Without "builds" it still has pipelines and statuses, for other CI systems, and only jobs cannot be read.
 */
export function ifDisabled<T>({ project }: Client, feature: "issues" | "builds", fallback: T) {
  return async (error: unknown): Promise<T> => {
    if (statusOf(error) === 403 && (await project())[`${feature}_access_level`] === "disabled")
      return fallback;
    throw error;
  };
}

export const listOf = <T>(shape: z.ZodType<T>, rows: unknown): T[] => z.array(shape).parse(rows);
