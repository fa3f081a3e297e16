import { LIMITS } from "../../limits";
import { fileName } from "../../text/file-name";
import { folderOf } from "../diff-file";
import { codeLines } from "../documents";
import { JUSTFILES, MAKEFILES, type Recipe, readRecipes } from "./recipes";

/** A file's text before the change, or null if there was none. */
export type ReadBase = (path: string) => Promise<string | null>;

/** What a check runs: script files, and by each file that has recipes, their names. */
export type Reach = { files: Set<string>; recipes: Map<string, Set<string>> };

type Call = { kind: "file"; path: string } | { kind: "recipe"; paths: string[]; name: string };

const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/;
const INTERPRETER = /^(\.|source|(ba|z|da)?sh|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|pwsh|go)$/;
const WRAPPER =
  /^(\w+=.*|-.*|\d+[sm]?|exec|env|time|timeout|npx|cross-env|uv|poetry|pipenv|run|if|then|else|do|!|c8|nyc)$/s;
const FOLDER_OPTION = /^(-C|--prefix|--cwd|--dir|--directory)$/;

function resolve(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of `${folder}${path}`.split("/"))
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  return parts.join("/");
}

const inFolder = (folder: string, path: string) => `${resolve(folder, path)}/`.replace(/^\/$/, "");

/** What a shell command calls. A file that is only an argument, such as one to lint, is not called. */
function callsOf(command: string, start: string): Call[] {
  const calls: Call[] = [];
  let folder = start;
  for (const simple of command.replace(/\$[({]MAKE[)}]/g, "make").split(/[;&|()\n]/)) {
    const words = simple.split(/[\s"']+/, 200).filter(Boolean);
    const first = words.findIndex((word) => !WRAPPER.test(word));
    const [program = "", ...rest] =
      first < 0 ? [] : words.slice(first).map((word) => word.replace(/^[@+]/, ""));
    const after = (option: RegExp) => rest.find((_, at) => option.test(rest[at - 1] ?? ""));
    const here = inFolder(folder, after(FOLDER_OPTION) ?? "");
    const operands = rest.filter(
      (word, at) => !/^-|=|^run$/.test(word) && !/^-[Cf]$/.test(rest[at - 1] ?? ""),
    );
    const recipes = (files: string[], names: string[]) =>
      calls.push(
        ...names.map(
          (name): Call => ({ kind: "recipe", paths: files.map((file) => resolve(here, file)), name }),
        ),
      );
    const file = (path = "") =>
      /[./]/.test(path) && calls.push({ kind: "file", path: resolve(folder, path) });

    if (program === "cd") folder = inFolder(folder, rest[0] ?? "");
    else if (program === "make" || program === "just") {
      const named = after(/^-f$/);
      recipes(
        named ? [named] : program === "make" ? MAKEFILES : JUSTFILES,
        operands.length ? operands : [""],
      );
    } else if (PACKAGE_RUNNER.test(program) || rest.includes("--run"))
      recipes(
        ["package.json"],
        operands.map((name) => (name === "t" ? "test" : name.replace(/^npm:/, ""))),
      );
    if (INTERPRETER.test(program)) file(rest.includes("-m") || rest[0] === "test" ? "" : operands[0]);
    else file(program.replace(/^-/, ""));
    file(
      after(/^(--config|-c)$/) ??
        rest.find((word) => word.startsWith("--config="))?.slice("--config=".length),
    );
  }
  return calls;
}

/** `test:*` names several scripts, and no name means a Makefile's first target. */
function namesIn(recipes: Map<string, Recipe>, name: string): string[] {
  if (name === "") return [...recipes.keys()].filter((key) => /^\w/.test(key)).slice(0, 1);
  const [prefix = ""] = name.split("*", 1);
  return prefix === name ? [name] : [...recipes.keys()].filter((key) => prefix && key.startsWith(prefix));
}

const MOST_CALLS = 5000;

/**
 * Follows the check through the scripts and targets that it calls, as they were before the change. A `test`
 * script or target always counts. `changed` are the changed files with recipes: in a workspace, the names that
 * the root runs are run in those too.
 */
export async function followCheck(check: string, changed: string[], readBase: ReadBase): Promise<Reach> {
  const reach: Reach = { files: new Set(), recipes: new Map() };
  const texts = new Map<string, string | null>();
  const known = new Set(changed);
  let reads = 0;
  const read = async (path: string) => {
    // A word of a command can be anything, and git refuses some as a path.
    if (!/^[^\0]{1,1000}$/.test(path)) return null;
    if (!texts.has(path) && (known.has(path) || reads++ < LIMITS.checkFilesFollowed))
      texts.set(path, await readBase(path));
    return texts.get(path) ?? null;
  };
  const parsed = new Map<string, Map<string, Recipe>>();
  const packages = changed.filter((path) => fileName(path) === "package.json");
  const queue: Call[] = [
    ...callsOf(check, ""),
    ...["package.json", "Makefile", ...changed].map(
      (path): Call => ({ kind: "recipe", paths: [path], name: "test" }),
    ),
  ];
  const most = MOST_CALLS + queue.length;
  const enqueue = (calls: Call[]) => queue.push(...calls.slice(0, Math.max(0, most - queue.length)));
  const follow = (command: string, folder: string) => {
    const calls = callsOf(command, folder);
    enqueue(calls);
    if (!/\b(turbo|lerna|nx|workspaces?)\b| (-r|-ws?|-F|--recursive|--filter)\b/.test(command)) return;
    for (const call of calls)
      if (call.kind === "recipe" && queue.length < most)
        enqueue(packages.map((path) => ({ ...call, paths: [path] })));
  };
  follow(check, "");

  for (const call of queue) {
    if (call.kind === "file") {
      if (reach.files.has(call.path)) continue;
      reach.files.add(call.path);
      const text = /(^|\/)\.?[^./]+(\.(ba)?sh)?$/.test(call.path) ? await read(call.path) : null;
      if (text) follow(codeLines(text).join("\n"), "");
      continue;
    }
    for (const path of call.paths) {
      const text = await read(path);
      if (text === null) continue;
      const recipes = parsed.get(path) ?? readRecipes(path, text);
      const reached = reach.recipes.get(path) ?? new Set();
      parsed.set(path, recipes);
      reach.recipes.set(path, reached);
      for (const name of namesIn(recipes, call.name).filter((one) => !reached.has(one))) {
        reached.add(name);
        const { commands = [], needs = [] } = recipes.get(name) ?? {};
        enqueue(needs.filter(Boolean).map((need) => ({ kind: "recipe", paths: [path], name: need })));
        for (const command of commands) follow(command, folderOf(path));
      }
      break;
    }
  }
  return reach;
}
