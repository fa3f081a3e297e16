import { chmod, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { trustedBundle } from "@lazy/network/authorities";
import type { Mount } from "@lazy/sandbox/sandbox";
import type { RunnerContext } from "../context";
import { javaTrustStore } from "./java-trust-store";

const BUNDLE = "/lazy/certificates.pem";
const JAVA_STORE = "/lazy/certificates.jks";

/** These programs bundle their own certificates, and each reads a different variable to replace them. */
const VARIABLES = [
  ...["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"],
  ...["REQUESTS_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO"],
];

export type Certificates = {
  mounts: Mount[];
  env: Record<string, string>;
  javaStore: string | null;
  /** The bundle's place outside the sandbox. */
  file: string | null;
};

const made = new WeakMap<RunnerContext, Promise<Certificates>>();

/** Sandboxes trust the private authorities that the runner is told to trust. */
export function certificatesOf(context: RunnerContext): Promise<Certificates> {
  const certificates = made.get(context) ?? makeBundle(context);
  made.set(context, certificates);
  certificates.catch(() => made.delete(context));
  return certificates;
}

async function makeBundle({ dir }: RunnerContext): Promise<Certificates> {
  const bundle = trustedBundle();
  if (!bundle) return { mounts: [], env: {}, javaStore: null, file: null };
  async function mount(target: string, content: string | Buffer): Promise<Mount> {
    const source = join(dir, "scratch", basename(target));
    await writeFile(source, content);
    await chmod(source, 0o644);
    return { source, target };
  }
  const pem = await mount(BUNDLE, bundle);
  return {
    mounts: [pem, await mount(JAVA_STORE, javaTrustStore(bundle))],
    env: Object.fromEntries(VARIABLES.map((name) => [name, BUNDLE])),
    javaStore: JAVA_STORE,
    file: pem.source,
  };
}
