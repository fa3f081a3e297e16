import { ENDPOINTS, PROVIDER_NAMES, type Provider } from "../settings/agents";
import { describePrice, type Price } from "../turns/prices";
import { type AuthScheme, usualAuth } from "./connection";
import { type ModelProtocol, PROTOCOL_NAMES } from "./protocols";

/** A stored key, without its secrets. */
export type KeyView = {
  provider: Provider;
  hint: string;
  endpoint: string | null;
  protocol: ModelProtocol;
  auth: AuthScheme | "none";
  header_names: string[];
  price: Price | null;
  updated_at: string;
};

/** Without `is_proven`, the endpoint took a wrong key as well, or was given none. */
export type SavedKey = KeyView & { is_proven: boolean };

export function nameKey({ provider, hint }: KeyView): string {
  return `the ${PROVIDER_NAMES[provider]} key${hint && ` ending in ${hint}`}`;
}

export function describeKey({ provider, endpoint, protocol, auth, header_names, price }: KeyView): string[] {
  const isUnusual = auth !== "none" && auth !== usualAuth(protocol);
  return [
    endpoint ?? ENDPOINTS[provider],
    PROTOCOL_NAMES[protocol],
    isUnusual ? (auth === "bearer" ? "as a bearer token" : "in x-api-key") : [],
    header_names.length ? `with ${header_names.join(" and ")}` : [],
    price ? describePrice(price) : [],
  ].flat();
}

export function describeKeyTest({ is_proven, auth }: SavedKey): string {
  if (is_proven) return "The key works, and is saved.";
  if (auth === "none") return "The endpoint answers without a key, and is saved.";
  return "The key is saved but not proven: the endpoint answers a wrong key in the same way.";
}
