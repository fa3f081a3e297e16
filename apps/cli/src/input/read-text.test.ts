import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { loadProgram } from "../program";
import { readSecret, readText } from "./read-text";

const server = await startTestServer({ control: false });
afterAll(() => server.close());

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex");

function saved(name: string, content: Buffer | string): string {
  writeFileSync(join(server.scratch, name), content);
  return join(server.scratch, name);
}

test.each([
  ["shot.png", PNG, "is a binary file"],
  ["log.gz", gzipSync("A log"), "is a binary file"],
  [
    "samples.raw",
    Buffer.from(Array.from({ length: 64 }, (_, at) => (at * 37) % 255 || 1)),
    "is a binary file",
  ],
  ["no-bom.md", Buffer.from("Cafe\r\n", "utf16le"), "is a binary file, or text that is not UTF-8"],
  ["windows-1252.md", Buffer.from("93e994", "hex"), "is a binary file, or text that is not UTF-8"],
  ["empty.md", "", "is empty"],
  ["blank.md", "\uFEFF \r\n", "is empty"],
  ["wide-blank.md", Buffer.from("\uFEFF\r\n", "utf16le"), "is empty"],
])("%s is refused by name", async (name, content, cause) => {
  await expect(readText(saved(name, content))).rejects.toThrow(`${name} ${cause}`);
});

test.each([
  ["not text", PNG],
  ["too long", Buffer.alloc(4 * LIMITS.promptBytes + 3, "a")],
])("a file of secrets that is %s is not sent to the repository", async (_, content) => {
  const { message } = await readSecret(saved("secrets.txt", content)).catch((error) => error);
  expect(message).toContain("Check that it is the right file");
  expect(message).not.toContain("repository");
});

test.each([
  ["UTF-16", Buffer.from("\uFEFFCafé\r\n", "utf16le"), "Café\n"],
  ["UTF-8 with a stray NUL", "a\0b", "a\0b"],
  ["colours", "\u001b[1m\u001b[31mno\u001b[0m\u001b[0m\tx", "\u001b[1m\u001b[31mno\u001b[0m\u001b[0m\tx"],
])("a file in %s is text", async (_name, content, text) => {
  expect(await readText(saved("text.md", content))).toBe(text);
});

const WITH_FILE = {
  create: ["--goal", "Other"],
  import: [],
  adopt: ["topic"],
  edit: ["work"],
  accept: ["work"],
  unblock: ["work"],
  ask: ["work"],
  comment: ["work"],
  journal: ["work"],
  pair: ["work", "--finish"],
  doctor: ["--apply"],
  "config set": [],
  "mcp-server set-credential": ["tracker"],
  "raised respond": ["item"],
  "raised acknowledge": ["item"],
  "raised promote": ["item"],
  "raised dismiss": ["item"],
  "schedule edit": ["nightly"],
  "schedule create": ["nightly", "--cron", "@daily", "--goal", "Work"],
};

function* takingFiles(command, path = []) {
  if (command.options.some(({ short }) => short === "-f")) yield path.join(" ");
  for (const inner of command.commands) yield* takingFiles(inner, [...path, inner.name()]);
}

test("every command that takes -f refuses a binary or an empty file", { tags: ["long"] }, async () => {
  expect([...takingFiles(await loadProgram())].sort()).toEqual(Object.keys(WITH_FILE).sort());
  const { project } = await createProject(server);
  await server.api.tasks.create.mutate({ project, goal: "Work" });
  const lazy = lazyCommand({ LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project });
  for (const [command, rest] of Object.entries(WITH_FILE))
    for (const file of [saved("shot.png", PNG), saved("empty.md", "")])
      expect(await lazy([...command.split(" "), ...rest, "-f", file]), command).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`${file} is `),
      });
});
