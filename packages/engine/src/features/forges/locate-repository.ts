import { parseOrigin } from "@lazy/core/access/origin";
import { LazyError } from "@lazy/core/errors";
import type { OriginAddress } from "@lazy/forge/forge-kind";
import { FORGES, forgeKind } from "@lazy/forge/forges";

/** Null for a hosted repository and a local path. An SSH origin's forge is taken to serve https on the same host. */
export function addressOf(text: string | null): (OriginAddress & { host: string; isHttp: boolean }) | null {
  const origin = text === null ? null : parseOrigin(text);
  if (!origin || origin.kind === "path") return null;
  const { address, host } = origin;
  const url = address.includes("://") ? new URL(address) : null;
  const path = url ? url.pathname : address.slice(address.indexOf(":", address.indexOf("]") + 1) + 1);
  const isHttp = origin.kind === "http";
  return {
    host,
    isHttp,
    site: url && isHttp ? url.origin : `https://${host.includes(":") ? `[${host}]` : host}`,
    path: path.replace(/^\/+|(\.git)?\/?$/g, ""),
  };
}

/** The forge whose public service has the origin. */
export function forgeByHost(origin: string | null): string | null {
  const host = addressOf(origin)?.host.toLowerCase() ?? "";
  return [...FORGES].find(([, { hosts }]) => hosts.includes(host))?.[0] ?? null;
}

/** Where the forge's API has the origin's own repository. */
export function locateRepository(
  origin: string | null,
  forge: string,
  apiUrl: string | undefined,
): { apiUrl: string; repository: string } {
  const { locate, words } = forgeKind(forge);
  const address = addressOf(origin);
  const found = address && locate(address, apiUrl);
  if (found) return found;
  throw new LazyError(
    "invalid",
    `This project's origin is not a repository on ${words.name}. Change the origin to one that is, or choose another forge.`,
  );
}
