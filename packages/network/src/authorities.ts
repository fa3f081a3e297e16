import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import tls, { type SecureContext } from "node:tls";
import { LazyError } from "@lazy/core/errors";
import { decodeText } from "@lazy/core/text/decode";
import type { Variables } from "./proxies";

export const AUTHORITY_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "GIT_SSL_CAINFO"];

/** Where an administrator adds an authority on Debian and Alpine, Fedora, Arch and openSUSE. Node reads none. */
const SYSTEM_ADDITIONS = [
  "/usr/local/share/ca-certificates",
  "/etc/pki/ca-trust/source/anchors",
  "/etc/ca-certificates/trust-source/anchors",
  "/etc/pki/trust/anchors",
];
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Only the certificates are taken from a file, which may hold a private key as well. */
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function certificatesIn(file: string): string[] {
  const found = decodeText(readFileSync(file)).match(CERTIFICATE) ?? [];
  // OpenSSL passes over a certificate that was pasted with an indent.
  return found.map((pem) => pem.replace(/\s*\n\s*/g, "\n"));
}

function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function namedBy(variable: string, file: string): string[] {
  let problem = "holds no certificate";
  try {
    const found = certificatesIn(file);
    if (found.length > 0) return found;
  } catch (error) {
    problem = `cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
  throw new LazyError(
    "invalid",
    `${variable} names ${file}, which ${problem}. Name a file of certificates in PEM form, or unset it.`,
  );
}

/** The authorities that the operator or the system's administrator added. Throws if a named file is of no use. */
export function privateAuthorities(env: Variables, folders = SYSTEM_ADDITIONS): string[] {
  const added = folders.flatMap((folder) =>
    orNone(() => readdirSync(folder, { recursive: true, encoding: "utf8" })).flatMap((name) =>
      orNone(() => certificatesIn(join(folder, name))),
    ),
  );
  const named = AUTHORITY_VARIABLES.flatMap((name) => (env[name]?.trim() ? namedBy(name, env[name]) : []));
  return [...named, ...added];
}

function publicAuthorities(): string[] {
  // From Node 22.15 on. It follows --use-system-ca, which reads the keychain of macOS.
  const { getCACertificates } = tls as { getCACertificates?: () => string[] };
  const system = SYSTEM_BUNDLES.flatMap((file) => orNone(() => certificatesIn(file)));
  return [...system, ...(getCACertificates?.() ?? tls.rootCertificates)];
}

let trusted: { key: string; bundle: string | null; context?: SecureContext } | undefined;

/** All trusted authorities, as the text of a PEM file. Null if none is private, so each program's own list will do. */
export function trustedBundle(): string | null {
  const key = AUTHORITY_VARIABLES.map((name) => process.env[name]).join("\0");
  if (trusted?.key !== key) {
    const own = privateAuthorities(process.env);
    const all = own.length > 0 ? [...own, ...publicAuthorities()] : [];
    const unique = new Map(all.map((pem) => [pem.replace(/\s/g, ""), `${pem}\n`]));
    trusted = { key, bundle: [...unique.values()].join("") || null };
  }
  return trusted.bundle;
}

/** The options of a TLS connection that trusts them. */
export function trustOptions(): { secureContext?: SecureContext } {
  const bundle = trustedBundle();
  if (!bundle || !trusted) return {};
  // One entry each, because Node stops reading a bundle at a certificate that it cannot parse.
  trusted.context ??= tls.createSecureContext({ ca: bundle.match(CERTIFICATE) ?? [] });
  return { secureContext: trusted.context };
}
