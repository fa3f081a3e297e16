import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { parseTeamMap, type TeamMap } from "@lazy/core/sign-on/team-map";
import { lineInput } from "@lazy/core/text/inputs";
import { z } from "zod";

const NEEDED = ["LAZY_OIDC_ISSUER", "LAZY_OIDC_CLIENT_ID", "LAZY_OIDC_CLIENT_SECRET"];

export const signOnVariables = z.object({
  LAZY_OIDC_ISSUER: z
    .string()
    .trim()
    // Only TLS proves that a token comes from the provider.
    .regex(
      /^(https:\/\/[^/?#@\s]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/[^?#\s]*)?$/,
      "give the provider's issuer, an https URL with no query",
    )
    .refine((url) => URL.canParse(url), "this is not a URL")
    .refine((url) => !url.includes("/.well-known/"), "leave out /.well-known/ and what follows it")
    .optional(),
  LAZY_OIDC_CLIENT_ID: z.string().trim().optional(),
  LAZY_OIDC_CLIENT_SECRET: z.string().trim().optional(),
  LAZY_OIDC_NAME: lineInput(LIMITS.slugChars).default("single sign-on"),
  LAZY_OIDC_SCOPES: z.string().optional(),
  LAZY_OIDC_PARAMETERS: z.string().trim().default(""),
  LAZY_OIDC_GROUPS_CLAIM: z.string().trim().default("groups"),
  LAZY_OIDC_TEAMS: z
    .string()
    .default("")
    .transform((text, context) => {
      try {
        return parseTeamMap(text.split(/[,\n]/).flatMap((entry) => entry.trim() || []));
      } catch (error) {
        context.addIssue({ code: "custom", message: messageOf(error) });
        return z.NEVER;
      }
    }),
  LAZY_OIDC_RECHECK_MS: z.coerce.number().int().min(200).max(3_600_000).default(900_000),
  LAZY_PASSWORDS: z.enum(["on", "off"], "use on or off").default("on"),
});

export type SignOnSettings = {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** Follows "Sign in with". */
  name: string;
  /** Null to choose among those that the provider offers. */
  scopes: string[] | null;
  /** Added to the authorization request. */
  parameters: Record<string, string>;
  groupsClaim: string;
  teams: TeamMap;
  recheckMs: number;
};

/** Half of a set-up would be silently ignored, or leave nobody a way in. `env` has no empty variable. */
export function signOnProblems(env: Record<string, string | undefined>): string[] {
  const set = Object.keys(signOnVariables.shape).filter((name) => name.startsWith("LAZY_OIDC") && env[name]);
  if (env.LAZY_PASSWORDS === "off") set.push("LAZY_PASSWORDS=off");
  const unset = NEEDED.filter((name) => !env[name]);
  if (set.length === 0 || unset.length === 0) return [];
  return [
    `${set.join(" and ")} cannot be used without ${unset.join(" and ")}. Set the issuer, the client's id and its secret, or none of the variables of single sign-on.`,
  ];
}

export function signOnOf(env: z.infer<typeof signOnVariables>): SignOnSettings | null {
  const {
    LAZY_OIDC_ISSUER: issuer,
    LAZY_OIDC_CLIENT_ID: clientId,
    LAZY_OIDC_CLIENT_SECRET: clientSecret,
  } = env;
  if (!issuer || !clientId || !clientSecret) return null;
  return {
    issuer,
    clientId,
    clientSecret,
    name: env.LAZY_OIDC_NAME,
    scopes: env.LAZY_OIDC_SCOPES?.match(/[^\s,]+/g) ?? null,
    parameters: Object.fromEntries(new URLSearchParams(env.LAZY_OIDC_PARAMETERS)),
    groupsClaim: env.LAZY_OIDC_GROUPS_CLAIM,
    teams: env.LAZY_OIDC_TEAMS,
    recheckMs: env.LAZY_OIDC_RECHECK_MS,
  };
}
