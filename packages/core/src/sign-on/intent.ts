/** Why a person went to the provider. `move` links the account of a reset link, once passwords are off. */
export type Intent = { kind: "sign_in" | "link" } | { kind: "join" | "move"; token: string };

/** In the address of the page that a sign-on starts from: its intent on the way out, `failed` on the way back. */
export const SIGN_ON_PARAMETER = "sign_on";

/** Holds why a sign-on failed. In the address, anyone could put words on Lazy's page. */
export const PROBLEM_COOKIE = "lazy-sign-on-problem";

export function intentOf(page: URL): Intent {
  const kind = page.searchParams.get(SIGN_ON_PARAMETER);
  if (kind === "join" || kind === "move") return { kind, token: page.searchParams.get("token") ?? "" };
  return { kind: kind === "link" ? kind : "sign_in" };
}
