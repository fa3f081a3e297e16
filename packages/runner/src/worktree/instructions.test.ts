import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { instructionsSchema, instructionsSection, NO_INSTRUCTIONS } from "@lazy/core/prompts/lazy-md";
import { makeSandboxFolder } from "@lazy/sandbox/folders";
import { type Files, git, writeFiles } from "@lazy/testkit/repositories";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type Box, createBox, WORKSPACE } from "../box";
import { GIT_FILES } from "./git";
import { listInstructionFiles, readInstructions } from "./instructions";

const work = mkdtempSync(join(tmpdir(), "lazy-md-"));
const outside = mkdtempSync(join(tmpdir(), "lazy-md-"));
let box: Box;
beforeAll(async () => {
  await makeSandboxFolder(work);
  await git(work, "-c", "safe.directory=*", "init", "-q");
  await makeSandboxFolder(outside);
  const mounts = [
    { source: work, target: WORKSPACE },
    { source: outside, target: "/outside" },
  ];
  box = createBox(() => ({ mounts, files: GIT_FILES }));
});
afterAll(async () => {
  await box.close();
  for (const folder of [work, outside]) rmSync(folder, { recursive: true });
});

async function lay(files: Files) {
  for (const name of readdirSync(work)) if (name !== ".git") rmSync(join(work, name), { recursive: true });
  rmSync(join(work, ".git/index"), { force: true });
  await writeFiles(work, files);
}
const read = async (files: Files) => lay(files).then(() => readInstructions(box));
const pathsOf = ({ files }: { files: { path: string }[] }) => files.map(({ path }) => path);
const hostGit = (args: string[], input: string) =>
  spawnSync("git", ["--git-dir=.git", "--work-tree=.", ...args], {
    cwd: work,
    input,
    encoding: "utf8",
    env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" },
  });

test("discovery skips just the folders that git ignores, dot-folders and levels past six, tracked or not", async () => {
  const name = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom("a", "b", "ab", "c d", "日本") },
    { weight: 1, arbitrary: fc.constant(".hid") },
  );
  const folder = fc.array(name, { maxLength: 8, size: "max" });
  const pattern = fc
    .tuple(
      fc.constantFrom("", "", "!"),
      fc.constantFrom("", "/", "**/"),
      fc.constantFrom("a", "b", "a*", "*b", "a/b", "b/*", "a/**", "*", "c d", "日本", "*.md", "LAZY.md"),
      fc.constantFrom("", "/"),
    )
    .map((parts) => parts.join(""));
  const rules = fc.tuple(fc.nat(), fc.nat(3), fc.array(pattern, { minLength: 1, maxLength: 3 }));
  const seen = { kept: 0, ignored: 0, tooDeep: 0, hidden: 0 };

  const trees = fc.asyncProperty(
    fc.array(folder, { minLength: 6, maxLength: 12 }),
    fc.array(rules, { minLength: 1, maxLength: 4 }),
    fc.boolean(),
    async (folders, ignores, isTracked) => {
      const paths = [...new Set(folders.map((names) => join(...names, "LAZY.md")))];
      const ignoreFiles = ignores.map(([which, depth, patterns]) => [
        join(...folders[which % folders.length].slice(0, depth), ".gitignore"),
        patterns.join("\n"),
      ]);
      await lay(Object.fromEntries([...paths.map((path) => [path, "x"]), ...ignoreFiles]));
      if (isTracked)
        expect(hostGit(["update-index", "--add", "-z", "--stdin"], `${paths.join("\0")}\0`).status).toBe(0);

      const nested = paths.filter((path) => path !== "LAZY.md").map((path) => `${dirname(path)}\0`);
      const answer = hostGit(["check-ignore", "--no-index", "-z", "--stdin"], nested.join(""));
      expect(answer.stderr).toBe("");
      const ignored = answer.stdout.split("\0");
      const fateOf = (path: string) => {
        if (/(^|\/)\./.test(path)) return "hidden";
        if (path.split("/").length > 7) return "tooDeep";
        return ignored.includes(dirname(path)) ? "ignored" : "kept";
      };
      for (const path of paths) seen[fateOf(path)]++;
      const kept = paths.filter((path) => fateOf(path) === "kept");
      expect((await listInstructionFiles(box)).sort()).toEqual(kept.sort());
    },
  );
  await fc.assert(trees, { seed: 7, numRuns: 60 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});

test("the root comes first, then the shallowest, and the agent's own excludes hide nothing", async () => {
  const found = await read({
    "b/deep/LAZY.md": "4",
    "b/LAZY.md": "3",
    "A/LAZY.md": "2",
    "LAZY.md": "1",
    "blank/LAZY.md": " \n",
    "odd/LAZY.md/inner.md": "a folder",
    "odd/NOT-LAZY.md": "another name",
    ".git/info/exclude": "b/\n",
  });
  expect(found.files.map(({ text }) => text)).toEqual(["1", "2", "3", "4"]);
  rmSync(join(work, ".git/info/exclude"));
});

test("a BOM, CRLF and UTF-16 all read as the same text", async () => {
  const text = "Use “make”.\r\nNot 🙂.\r\n";
  const { files } = await read({
    "bom/LAZY.md": `\uFEFF${text}`,
    "le/LAZY.md": Buffer.from(`\uFEFF${text}`, "utf16le"),
    "be/LAZY.md": Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  });
  expect(files.map(({ text }) => text)).toEqual(Array(3).fill("Use “make”.\nNot 🙂."));
});

test("a file in another encoding is not loaded, and the agent is asked to say so", async () => {
  const { files } = await read({ "LAZY.md": Buffer.from("Café rules", "latin1") });
  expect(files).toEqual([{ path: "LAZY.md", text: expect.stringMatching(/^\[Not loaded.*saved as UTF-8/) }]);
});

test("the cap counts characters, and collection stops at the first file that does not fit", async () => {
  const full = { "LAZY.md": "🙂".repeat(39_999), "a/LAZY.md": "x" };
  const fitting = await read(full);
  expect(instructionsSchema.parse(fitting)).toEqual({ ...fitting, left_out_count: 0 });

  const over = await read({ ...full, "a/LAZY.md": "xx", "b/LAZY.md": "x" });
  expect([pathsOf(over), over.left_out]).toEqual([["LAZY.md"], ["a/LAZY.md", "b/LAZY.md"]]);
  expect(instructionsSection(over)).toMatch(/Not loaded.*- a\/LAZY.md\n- b\/LAZY.md$/s);

  truncateSync(join(work, "LAZY.md"), 2 ** 36);
  expect(await readInstructions(box)).toMatchObject({ files: [], left_out_count: 3 });
});

test("a link counts only if it leads to a regular file of the worktree, and a FIFO is never opened", async () => {
  await lay({ "docs/agents.md": "Linked" });
  await writeFiles(outside, { "LAZY.md": "Not the project's" });
  expect((await box.exec(["cat", "../outside/LAZY.md"])).output).toBe("Not the project's");
  symlinkSync("/outside", join(work, "linked-folder"));
  const links = {
    good: "../docs/agents.md",
    host: join(outside, "LAZY.md"),
    out: "/outside/LAZY.md",
    up: "../../outside/LAZY.md",
    folder: "../docs",
    loop: "LAZY.md",
    gone: "nowhere",
    piped: "../LAZY.md",
    git: "../.git/HEAD",
  };
  for (const [folder, target] of Object.entries(links)) {
    mkdirSync(join(work, folder));
    symlinkSync(target, join(work, folder, "LAZY.md"));
  }
  execFileSync("mkfifo", [join(work, "LAZY.md")]);
  expect(await readInstructions(box)).toEqual({
    ...NO_INSTRUCTIONS,
    files: [{ path: "good/LAZY.md", text: "Linked" }],
  });
});

test("a project with none pays for one command", async () => {
  const exec = vi.spyOn(box, "exec");
  expect(await read({ "README.md": "Hello" })).toEqual(NO_INSTRUCTIONS);
  expect(exec).toHaveBeenCalledOnce();
});
