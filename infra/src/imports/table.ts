export type Allowed = { values: string[]; types?: string[] } | "any";

/** Which of Lazy's packages each folder may import. Tests may import anything. */
export const IMPORT_TABLE: Record<string, Allowed> = {
  "packages/core": { values: [] },
  "packages/db": { values: [] },
  "packages/queue": { values: [] },
  "packages/git": { values: ["core"] },
  "packages/forge": { values: ["core"] },
  "packages/streams": { values: [] },
  "packages/sandbox": { values: ["streams"] },
  "packages/sample": { values: [] },
  "packages/engine": { values: ["core", "db", "queue", "git", "forge", "sample", "streams"] },
  "packages/api": { values: ["engine", "core"] },
  "packages/runner": { values: ["core", "git", "sandbox", "sample", "streams"] },
  "apps/web": { values: ["api", "engine", "core"] },
  "apps/worker": { values: ["engine", "queue", "runner", "sandbox"], types: ["api"] },
  "apps/cli": { values: ["runner", "core"], types: ["api"] },
  infra: { values: ["db", "engine", "git", "sandbox"] },
  e2e: "any",
  "packages/testkit": "any",
};

/** A worker in the turns role has no database, so only the control role may load the engine. */
export const WORKER = { main: "apps/worker/src/main.ts", control: "apps/worker/src/control-role.ts" };
