import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Mount } from "./driver";
import { isSystemPath, isWithin } from "./system-folders";

export const NODE_PREFIX = "/lazy/node";

let found: Mount[] | undefined;

/** Node, its libraries, its headers and npm, one by one: the folder that they lie in may be somebody's home. */
export function nodeMounts(): Mount[] {
  found ??= findNode();
  return found;
}

/** `npm` and `npx` as small files, for where no link can be made. */
export function npmScripts(mounts: Mount[]): Record<string, string> {
  const npm = mounts.find(({ target }) => target.endsWith("/npm"));
  const script = (name: string) => `#!/bin/sh\nexec node ${npm?.target}/bin/${name}-cli.js "$@"\n`;
  return Object.fromEntries(
    (npm ? ["npm", "npx"] : []).map((name) => [`${NODE_PREFIX}/bin/${name}`, script(name)]),
  );
}

function findNode(): Mount[] {
  const node = realpathSync(process.execPath);
  const prefix = dirname(dirname(node));
  const report = execFileSync(node, ["-p", "process.report.getReport().sharedObjects.join('\\n')"], {
    env: {},
  });
  const libraries = String(report)
    .split("\n")
    .filter((path) => path.startsWith("/") && !isSystemPath(path))
    .map((path) => resolve(path));
  const npm = join(prefix, "lib/node_modules/npm");
  const extras = [npm, join(prefix, "include/node")].filter((path) => existsSync(path));
  return [
    { source: node, target: `${NODE_PREFIX}/bin/node` },
    ...[...libraries, ...extras].map((source) => ({
      source,
      target: isWithin(prefix, source) ? join(NODE_PREFIX, relative(prefix, source)) : source,
    })),
  ];
}
