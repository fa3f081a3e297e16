import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { build, type Plugin } from "esbuild";
import type { Programs } from "../rig/programs";

/** `file` is under `packages/`. */
export type Edit = { file: string; from: string; to: string };

/** Inside the checkout, where its packages are found. */
const OUT = join(import.meta.dirname, "../dist");

/** Fails if the product no longer has the line, or the proof would prove nothing. */
function applyEdits(edits: Edit[]): Map<string, string> {
  const sources = new Map<string, string>();
  for (const { file, from, to } of edits) {
    const path = join(ROOT, "packages", file);
    const parts = (sources.get(path) ?? readFileSync(path, "utf8")).split(from);
    if (parts.length !== 2) throw new Error(`${file} should have \`${from}\` once.`);
    sources.set(path, parts.join(to));
  }
  return sources;
}

/** Bundles Lazy with these edits. The source files stay as they are. */
export async function buildBroken(edits: Edit[]): Promise<Programs> {
  const sources = applyEdits(edits);
  const edited: Plugin = {
    name: "edited",
    setup(bundler) {
      bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
        /^(@lazy\/|@agentclientprotocol\/|@octokit\/|undici|bullmq|ioredis|cron-parser|luxon|nodemailer|semver|zod)/.test(
          path,
        )
          ? null
          : { path, external: true },
      );
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        sources.has(path) ? { contents: sources.get(path), loader: "ts" } : null,
      );
    },
  };
  rmSync(OUT, { recursive: true, force: true });
  await build({
    entryPoints: { web: join(import.meta.dirname, "web.ts"), worker: join(ROOT, "apps/worker/src/main.ts") },
    outdir: OUT,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    logLevel: "error",
    plugins: [edited],
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  return { web: (port) => [join(OUT, "web.js"), String(port)], worker: [join(OUT, "worker.js")] };
}
