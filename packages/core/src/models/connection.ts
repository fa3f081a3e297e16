import type { ModelProtocol } from "./protocols";

/** How a key is sent: in `x-api-key`, or as `Authorization: Bearer`. */
export const AUTH_SCHEMES = ["x-api-key", "bearer"] as const;
export type AuthScheme = (typeof AUTH_SCHEMES)[number];

/** The way to a model API. The key and the headers' values are secrets. */
export type Connection = {
  protocol: ModelProtocol;
  /** The part of the URL before `/v1`. */
  endpoint: string;
  /** If set, connect there: the address rule passed that one, and DNS may change. */
  pinned_address: string | null;
  /** Empty for an endpoint that needs none. */
  key: string;
  auth: AuthScheme;
  /** With their names in lower case. */
  headers: Record<string, string>;
};

export function usualAuth(protocol: ModelProtocol): AuthScheme {
  return protocol === "messages" ? "x-api-key" : "bearer";
}

/** A request's own headers, with the connection's over them. */
export function withConnectionHeaders(
  { key, auth, headers }: Connection,
  own: Record<string, string>,
): Record<string, string> {
  // An agent cannot do without the betas that it asks for.
  const betas = [own["anthropic-beta"], headers["anthropic-beta"]].filter(Boolean).join(",");
  return {
    ...own,
    ...headers,
    ...(betas && { "anthropic-beta": betas }),
    ...(key && (auth === "bearer" ? { authorization: `Bearer ${key}` } : { "x-api-key": key })),
  };
}
