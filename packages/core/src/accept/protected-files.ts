import ignore from "ignore";
import type { Reason } from "../errors";
import { SETTINGS_FILE } from "../settings/layers";
import type { ChangedFile, ProtectedFileView } from "../tasks/views";
import { neutralise } from "../text/harmless";
import { nameSome } from "../text/name-some";

export type ProtectedChange = Omit<ProtectedFileView, "approved">;

/** These files decide what Lazy runs and where it connects. */
const ALWAYS_PROTECTED = [SETTINGS_FILE, ".gitmodules", ".lfsconfig"];

/** A forge runs these with the repository's secrets, as soon as a branch that has them is pushed. */
const CI_DEFINITIONS = [
  "/.github/workflows",
  "/.github/actions",
  "/.gitea/workflows",
  "/.forgejo/workflows",
  "*.gitlab-ci.y*ml",
  "/.gitlab/ci",
  "/.circleci",
  "/.buildkite",
  "/.woodpecker*",
  "/.semaphore",
  "/.teamcity",
  "/.tekton",
  "/.drone.*",
  "/.cirrus.*",
  "/.travis.yml",
  "/*appveyor.yml",
  "/bitbucket-pipelines.yml",
  "*azure-pipelines*.y*ml",
  "/.azure-pipelines",
  "cloudbuild*.y*ml",
  "buildspec*.y*ml",
  "Jenkinsfile",
];

const CI = ignore({ allowRelativePaths: true }).add(CI_DEFINITIONS);

/** A branch stores this list, and its protected changes are computed again when the list changes. */
export function protectedPatterns(own: string[]): string[] {
  return [...CI_DEFINITIONS, ...own];
}

export function isCiDefinition(path: string): boolean {
  return CI.ignores(path);
}

/**
 * Patterns have .gitignore syntax. Adding a file needs no approval, unless its path is always protected.
 * If the settings file is a symlink, `settingsPaths` are the paths that it resolves through.
 */
export function protectedChanges(
  files: ChangedFile[],
  patterns: string[],
  settingsPaths: string[] = [],
): ProtectedChange[] {
  const always = new Set([...ALWAYS_PROTECTED, ...settingsPaths]);
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(
    patterns.map((pattern) => pattern.replace(/^\.\//, "/")),
  );
  return files
    .flatMap(({ path, old_path, change, mode, blob }): ProtectedChange[] => [
      ...(old_path ? [{ path: old_path, change: "deleted" as const, content: "deleted" }] : []),
      {
        path,
        change: change === "renamed" ? "added" : change,
        content: blob ? `${mode}:${blob}` : "deleted",
      },
    ])
    .filter(
      ({ path, change }) =>
        always.has(path) || isCiDefinition(path) || (change !== "added" && matcher.ignores(path)),
    );
}

/** The protected paths that the merge changes but the task's diff does not, so nobody could approve them. */
export function unseenPaths(merged: ProtectedChange[], seen: ProtectedChange[]): string[] {
  const known = new Set(seen.map(({ path }) => path));
  return merged.map(({ path }) => neutralise(path)).filter((path) => !known.has(path));
}

/** The key under which a branch records that a change was approved, or justified by its agent. */
export function keyOf({ path, content }: Omit<ProtectedChange, "change">): string {
  return `${content} ${path}`;
}

export function except(changes: ProtectedChange[], keys: string[]): ProtectedChange[] {
  const known = new Set(keys);
  return changes.filter((change) => !known.has(keyOf(change)));
}

export function pushUnapproved(paths: string[]): Reason {
  return {
    code: "protected_files",
    message: `It changes a protected file, and no pull request follows its push: ${nameSome(paths)}. Its branch is not pushed until a person approves that.`,
  };
}

export function ciUnapproved(paths: string[]): Reason {
  return {
    code: "protected_files",
    message: `It changes a CI definition, which would run with the repository's secrets: ${nameSome(paths)}. Its branch is not pushed until a person approves that.`,
  };
}
