import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = join(import.meta.dirname, "dist");

/**
 * Workspace packages are TypeScript source. Most of the others are hundreds of files, which load slowly one by
 * one. Outside the bundle, `content-type` would be the root's copy, which is older than Octokit's own.
 */
const BUNDLED =
  /^(@lazy|@agentclientprotocol|@octokit|content-type|undici|bullmq|ioredis|cron-parser|luxon|nodemailer|semver|zod)(\/|$)/;

const theRestIsExternal = {
  name: "the-rest-is-external",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
      BUNDLED.test(path) ? null : { path, external: true },
    );
  },
};

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: [join(import.meta.dirname, "src/main.ts")],
  outdir,
  bundle: true,
  // Each role is a chunk of its own, so the turns role never loads the engine.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: true,
  logLevel: "warning",
  plugins: [theRestIsExternal],
  // For the bundled packages that are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
});
