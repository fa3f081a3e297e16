import { copyFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = join(import.meta.dirname, "dist");

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: { lazy: join(import.meta.dirname, "src/main.ts") },
  outdir,
  bundle: true,
  // Each command is a chunk of its own, and so is the runner, which only `lazy connect` loads.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Its main entry hides its imports from a bundler.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
  // For the bundled packages that are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
});
await copyFile(
  createRequire(import.meta.url).resolve("@lazy/sandbox/supervisor"),
  join(outdir, "supervisor.cjs"),
);
