/** Where a GitHub is, and how to reach it. */
export type Site = { apiUrl: string; fetch: typeof fetch };

export const GITHUB = "GitHub";
export const GITHUB_COM = "https://github.com";

/** Where GitHub.com, Enterprise Cloud and Enterprise Server each keep their API. */
export function apiUrlOf(webUrl: string): string {
  const { origin, protocol, host } = new URL(webUrl);
  return origin === GITHUB_COM || host.endsWith(".ghe.com") ? `${protocol}//api.${host}` : `${origin}/api/v3`;
}
