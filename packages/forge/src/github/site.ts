import type { ForgeWords } from "@lazy/core/forge/words";

export const GITHUB: ForgeWords = { name: "GitHub", pull: "pull request", mark: "#" };
export const GITHUB_COM = "https://github.com";

/** Where GitHub.com, Enterprise Cloud and Enterprise Server each keep their API. */
export function apiUrlOf(webUrl: string): string {
  const { origin, protocol, host } = new URL(webUrl);
  return origin === GITHUB_COM || host.endsWith(".ghe.com") ? `${protocol}//api.${host}` : `${origin}/api/v3`;
}
