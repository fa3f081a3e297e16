import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveOnLoopback } from "./forges/loopback";

/** Stands in for an npm registry that is served over TLS. Its one package, `greeting`, exports a sentence. */
export function startRegistry(scratch: string) {
  const folder = join(mkdtempSync(join(scratch, "registry-")), "package");
  const manifest = { name: "greeting", version: "1.0.0" };
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "index.js"), 'module.exports = "Hello from the registry";');
  const tarball = execFileSync("tar", ["-czf", "-", "-C", join(folder, ".."), "package"]);
  return serveOnLoopback(async ({ url }) => {
    if (url.endsWith(".tgz")) return new Response(tarball);
    const dist = { tarball: `https://${new URL(url).host}/greeting.tgz` };
    return Response.json({ name: manifest.name, versions: { [manifest.version]: { ...manifest, dist } } });
  }, []);
}
