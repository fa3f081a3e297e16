import { posix } from "node:path";
import { type Import, readImports } from "./read-imports";
import { IMPORT_TABLE, WORKER } from "./table";

type Graph = Map<string, Import[]>;

/** Each way in which these sources, keyed by their path in the repository, break the import table. */
export function checkImports(sources: Record<string, string>): string[] {
  const graph: Graph = new Map(
    Object.entries(sources)
      .filter(([file]) => !isTest(file))
      .map(([file, source]) => [file, readImports(file, source)]),
  );
  const breaches = [...graph].flatMap(([file, imports]) =>
    imports.flatMap((found) => {
      const breach = breachOf(file, found);
      return breach ? [`${file}:${found.line}: ${breach}`] : [];
    }),
  );
  return [...breaches, ...engineInTurnsRole(graph)];
}

const isTest = (path: string): boolean => /\.test(\.tsx?)?$/.test(path);
const packageOf = (specifier: string): string | undefined => /^@lazy\/([^/]+)/.exec(specifier)?.[1];
const targetOf = (file: string, specifier: string): string => posix.join(posix.dirname(file), specifier);

function breachOf(file: string, { specifier, kind }: Import): string | null {
  const folder = /^((apps|packages)\/)?[^/]+/.exec(file)?.[0] ?? file;
  const allowed = IMPORT_TABLE[folder];
  if (!allowed) return `${folder} is not in the table. Add it to infra/src/imports/table.ts.`;
  if (specifier.startsWith(".")) {
    const target = targetOf(file, specifier);
    if (!`${target}/`.startsWith(`${folder}/`))
      return `${specifier} leaves ${folder}. Import the package by name.`;
    return isTest(target) ? `${specifier} is a test, which only tests may import.` : null;
  }
  const name = packageOf(specifier);
  if (!name || allowed === "any" || name === posix.basename(folder) || allowed.values.includes(name))
    return null;
  if (!allowed.types?.includes(name)) return `${folder} may not import ${name}.`;
  return kind === "type" ? null : `${folder} may import only the types of ${name}. Use \`import type\`.`;
}

/** Follows all that the worker loads, short of a dynamic import of the control role. */
function engineInTurnsRole(graph: Graph): string[] {
  if (!graph.has(WORKER.main))
    return [`${WORKER.main} is missing. Name the worker's entry in infra/src/imports/table.ts.`];
  const breaches: string[] = [];
  const loaded = new Set([WORKER.main]);
  for (const file of loaded) {
    for (const { specifier, kind, line } of graph.get(file) ?? []) {
      if (kind === "type") continue;
      if (packageOf(specifier) === "engine") {
        breaches.push(
          `${file}:${line}: the turns role would load the engine. Only ${WORKER.control} may, behind import().`,
        );
      }
      if (!specifier.startsWith(".")) continue;
      const stem = targetOf(file, specifier).replace(/\.[jt]s$/, "");
      const target = [`${stem}.ts`, `${stem}/index.ts`].find((path) => graph.has(path));
      if (target && !(kind === "dynamic" && target === WORKER.control)) loaded.add(target);
    }
  }
  return breaches;
}
