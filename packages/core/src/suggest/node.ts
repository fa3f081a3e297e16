import { parse } from "jsonc-parser";
import intersects from "semver/ranges/intersects.js";
import validRange from "semver/ranges/valid.js";
import { keysOf, valueAt } from "../settings/tables";
import { type Ecosystem, type Folder, type Proposal, proposeStages } from "./folder";
import { managerOf } from "./node-manager";
import { nodeStages } from "./node-stages";

/** Long-term releases, the likeliest to work first. */
const NODE_MAJORS = ["22", "24", "20", "26", "18", "16", "14"];

function scriptOf(manifest: unknown, name: string): string {
  const script = valueAt(manifest, ["scripts", name]);
  return typeof script === "string" && !/no test specified|^(echo [^&;|]*|true|exit 0)$/.test(script)
    ? script
    : "";
}

/** Tests may import the package's built entry points, and a workspace may import those of its siblings. */
function needsBuild(folder: Folder, manifest: unknown, hasWorkspaces: boolean): boolean {
  const tests = `${scriptOf(manifest, "pretest")} ${scriptOf(manifest, "test")}`;
  if (!scriptOf(manifest, "build") || /\b(run|yarn|pnpm) build\b/.test(tests)) return false;
  const entries = JSON.stringify(["main", "exports", "bin"].map((key) => valueAt(manifest, [key])));
  const isBuilt = (entry: string) => /\.[cm]?js$/.test(entry) && !folder.has(entry.replace(/^\.\//, ""));
  return hasWorkspaces || /\b(dist|build|out)\//.test(tests) || entries.split('"').some(isBuilt);
}

function propose(folder: Folder): Proposal {
  const manifest: unknown = parse(folder.text("package.json") ?? "");
  const from = folder.name("package.json");
  const manager = managerOf(folder, manifest);
  const lock = manager.lock ? folder.name(manager.lock) : from;
  const range = validRange(String(valueAt(manifest, ["engines", "node"])).slice(0, 200));
  const node = range && NODE_MAJORS.find((major) => intersects(range, major));
  const hasWorkspaces = folder.has("pnpm-workspace.yaml") || valueAt(manifest, ["workspaces"]) !== undefined;
  const hasDependencies = ["dependencies", "devDependencies", "optionalDependencies"].some(
    (key) => keysOf(valueAt(manifest, [key])).length > 0,
  );
  const isTested = (path: string) =>
    path.endsWith("/package.json") && scriptOf(parse(folder.text(path) ?? ""), "test");
  const script = scriptOf(manifest, "test");
  const test = script
    ? `${script.includes("react-scripts") ? "CI=true " : ""}${manager.name} test`
    : hasWorkspaces && folder.paths.some(isTested) && manager.testAll;
  const build = needsBuild(folder, manifest, hasWorkspaces) ? `${manager.name} run build && ` : "";
  const installs = manager.lock || hasDependencies || hasWorkspaces || manager.name === "yarn";
  const stages = proposeStages(installs ? nodeStages(folder, manager, hasWorkspaces) : {}, lock);
  return {
    tools: [
      ...(node ? [{ name: "node", version: node, from }] : []),
      ...(manager.version ? [{ name: manager.name, version: manager.version, from: lock }] : []),
    ],
    ...stages,
    ...(test && { check: { command: build + test, from } }),
    notes: [...stages.notes, ...(test ? [] : [`${from} has no test script.`])],
  };
}

export const node: Ecosystem = {
  manifests: ["package.json"],
  reads:
    /(^|\/)(pnpm-(lock|workspace)\.yaml|yarn\.lock|\.gitmodules|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js)$/,
  propose,
};
