import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = join(import.meta.dirname, "dist");

/** Workspace packages are TypeScript source, so they are bundled. All others load from node_modules. */
const thirdPartyIsExternal = {
  name: "third-party-is-external",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
      path.startsWith("@lazy/") ? null : { path, external: true },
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
  plugins: [thirdPartyIsExternal],
});
