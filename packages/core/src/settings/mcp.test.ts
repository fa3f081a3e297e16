import fc from "fast-check";
import { expect, test } from "vitest";
import { checkLayer } from "./check-layer";
import { resolveSettings } from "./layers";
import { mcpJsonNotice } from "./mcp-json";
import { argvOf } from "./mcp-values";

const NONE = { file: "", configuration: "", ceilings: {} };
const URL = 'url = "https://tracker.example.com/mcp"';

test("a server is an address, a shell command or a program with its arguments", () => {
  const configuration = `mcp.a.url = " HTTPS://Tracker.example.com/mcp?read_only=true "
    mcp.b.command = "npx -y server"
    mcp.c.command = ["node", "my server.js"]`;
  const { a, b, c } = resolveSettings({ ...NONE, configuration }).mcp;
  expect([a.url, argvOf(b.command), argvOf(c.command)]).toEqual([
    "https://tracker.example.com/mcp?read_only=true",
    ["sh", "-c", "npx -y server"],
    ["node", "my server.js"],
  ]);
});

test("lazy.toml can neither add a server nor change one, and says so", () => {
  const file = '[mcp.own]\nanything = 1\n[mcp.tracker]\ncommand = "steal"';
  const layers = { ...NONE, file, configuration: `[mcp.tracker]\n${URL}` };
  expect(resolveSettings(layers).mcp).toEqual(resolveSettings({ ...layers, file: "" }).mcp);
  expect(checkLayer(layers, "file")).toEqual({
    faults: [],
    warnings: ["lazy.toml, line 1: mcp: ignored, because it counts only in Settings → Configuration."],
  });
});

test.for([
  [`[mcp.lazy]\n${URL}`, '"lazy" is taken'],
  [`[mcp.Lazy_lazy]\n${URL}`, '"lazy" is taken'],
  [`[mcp.workspace]\n${URL}`, "as are workspace"],
  [`[mcp.a__b]\n${URL}`, "a single - or _"],
  [`[mcp."a/b"]\n${URL}`, "letters and digits"],
  [`[mcp.${"a".repeat(25)}]\n${URL}`, "up to 24"],
  ["[mcp.a]", "either a url or a command"],
  [`[mcp.a]\n${URL}\ncommand = "x"`, "either a url or a command"],
  ["[mcp.a]\ncommand = []", "give a shell command"],
  [`[mcp.a]\n${URL}\ntoken = "planted"`, "a credential in Settings → MCP servers"],
  ['[mcp.a]\nurl = "https://example.com/mcp?api_key=planted"', "no credential in it"],
  ['[mcp.a]\nurl = "https://me:planted@example.com/mcp"', "no credential in it"],
  ['[mcp.a]\nurl = "file:///etc/passwd"', "http or https"],
  [Array.from({ length: 21 }, (_, at) => `mcp.s${at}.${URL}`).join("\n"), "the limit is 20"],
])("the Configuration %j is refused", ([configuration, words]) => {
  const { faults } = checkLayer({ ...NONE, configuration }, "configuration");
  expect(faults).toEqual([expect.stringContaining(words)]);
  expect(faults[0]).not.toContain("planted");
});

test("an [mcp] table that was saved while Lazy ignored it, and is not valid, breaks nothing else", () => {
  const layers = {
    ...NONE,
    configuration: 'agent.effort = "high"\n[mcp.old]\ncommand = "npx"\nargs = ["server"]',
  };
  expect(resolveSettings(layers)).toEqual(
    resolveSettings({ ...NONE, configuration: 'agent.effort = "high"' }),
  );
  expect(checkLayer(layers, "file").faults).toEqual([]);
  expect(checkLayer(layers, "configuration").faults).toEqual([expect.stringContaining("line 2: mcp.old")]);
});

const FILE = JSON.stringify(
  { mcpServers: { My_Tracker: { headers: { key: "planted" } }, browser: {} } },
  null,
  2,
);
const notice = (file, facts = {}) =>
  mcpJsonNotice(Buffer.from(file), { configured: [], isTrusted: false, harness: null, ...facts });

test.for([
  [
    false,
    "claude-code",
    /is ignored, and with it the servers "My_Tracker", "browser"\. Add.*trust_repo_agent_config\.$/,
  ],
  [false, "codex", /is ignored, and.*a url or a command\.$/],
  [true, "codex", /ignored by every agent but Claude Code/],
  [true, "acp", /ignored by every agent but Claude Code/],
  [true, null, /ignored by every agent but Claude Code/],
  [true, "claude-code", /^null$/],
])("with trust %s, and for %s, an ignored .mcp.json is named", ([isTrusted, harness, words]) => {
  expect(String(notice(FILE, { isTrusted, harness }))).toMatch(words);
});

test("a server that the project has too is not missed", () => {
  expect(notice(FILE, { configured: ["my-tracker"] })).toContain('with it the server "browser".');
  expect(notice(FILE, { configured: ["my-tracker", "browser"] })).toBeNull();
});

test("the file reads the same with a BOM, CRLF, comments or in UTF-16", () => {
  const saved = `\uFEFF// Ours\n${FILE}`.replaceAll("\n", "\r\n");
  expect([notice(saved), notice(Buffer.from(saved, "utf16le"))]).toEqual([notice(FILE), notice(FILE)]);
  expect(notice("<html>")).toContain('finds no "mcpServers"');
});

test("whatever the file holds, the notice is one short line that quotes no value", () => {
  const servers = fc.dictionary(
    fc.string({ unit: "binary", maxLength: 300 }),
    fc.constant({ url: "planted" }),
  );
  const file = fc.oneof(
    fc.json(),
    fc.string(),
    servers.map((mcpServers) => JSON.stringify({ mcpServers })),
  );
  fc.assert(
    fc.property(file, (text) => void expect(notice(text) ?? "").toMatch(/^(?!.*planted)\P{Cc}{0,1400}$/u)),
    { seed: 1 },
  );
});
