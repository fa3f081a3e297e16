import { isLazyError, LazyError } from "@lazy/core/errors";
import type { Account } from "@lazy/core/forge/facts";
import { forgeKind } from "@lazy/forge/forges";
import { type ForgeAccess, siteOf } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";

/** The first request with a token that a person has just given, so each refusal says what they got wrong. */
export async function ownerOfToken(
  engine: Engine,
  link: Pick<ForgeAccess, "forge" | "apiUrl" | "setByOperator">,
  token: string,
  use: "token" | "login",
): Promise<Account> {
  const { words, advice, ownerOfToken } = forgeKind(link.forge);
  try {
    return await ownerOfToken(siteOf(engine, link), token);
  } catch (error) {
    if (!isLazyError(error, "forge_refused")) throw error;
    const causes: Record<number, string> = {
      401: `${words.name} does not take this token: it is mistyped, expired or revoked. ${advice[use]}`,
      403: `${words.name} does not let this token say whose it is. ${advice[use]}`,
      404: `No ${words.name} answers at ${link.apiUrl}. Check which forge it is (--forge), and give its home page as the address of its API if that is elsewhere.`,
    };
    throw new LazyError("forge_refused", causes[error.details.forge_status ?? 0] ?? error.message);
  }
}
