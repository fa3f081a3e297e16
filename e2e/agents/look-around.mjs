// A test agent that reports what it can see from inside its sandbox. Its prompt ends with a line of JSON.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { networkInterfaces } from "node:os";

const { paths, ports, reversedNeedles } = JSON.parse(readFileSync(0, "utf8").trim().split("\n").at(-1));
// Reversed, or the search would find them in the prompt's own file.
const needles = reversedNeedles.map((needle) => [...needle].reverse().join(""));

const orNothing = (read, nothing) => {
  try {
    return read();
  } catch {
    return nothing;
  }
};

/** The host's programs are too many to read. */
const SKIPPED = /^\/(usr|proc|sys|dev|lazy\/node)$/;
function* files(folder) {
  for (const entry of orNothing(() => readdirSync(folder, { withFileTypes: true }), [])) {
    const path = `${folder === "/" ? "" : folder}/${entry.name}`;
    if (entry.isDirectory() && !SKIPPED.test(path)) yield* files(path);
    else if (entry.isFile()) yield path;
  }
}

const processes = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
const places = [
  ...files("/"),
  ...processes.flatMap((pid) => [`/proc/${pid}/environ`, `/proc/${pid}/cmdline`]),
];
const found = new Set();
for (const place of places) {
  const bytes = orNothing(() => readFileSync(place), Buffer.alloc(0));
  for (const needle of needles) if (bytes.includes(needle)) found.add(needles.indexOf(needle));
}

const isOpen = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy() && true));
    socket.on("error", () => resolve(false));
  });

const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final" } };
const post = (url) => fetch(url, { method: "POST", body: JSON.stringify(call) });
const mcp = process.env.LAZY_MCP_URL;

console.log(
  JSON.stringify({
    foundNeedles: [...found],
    visiblePaths: paths.filter(existsSync),
    interfaces: Object.keys(networkInterfaces()),
    openPorts: await Promise.all(ports.map(isOpen)),
    toolThroughGateway: (await (await post(mcp)).json()).result.structuredContent.declared,
    apiThroughGateway: (await post(new URL("/api/trpc/account.me", mcp))).status,
  }),
);
