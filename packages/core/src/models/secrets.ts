import { parseJson } from "../text/parse-json";
import type { Connection } from "./connection";

const SCHEME = /^(Bearer|Basic) +/i;
/** A whole word of a name, so that `x-portkey-model` is none. */
const CREDENTIAL_WORD =
  /^(auth(orization|entication)?|(api|access|secret|private|app|sub)?keys?|.*(token|secret|password)s?|pass(wd|phrase)?|credentials?|cookie|signature|jwt)$/i;

const namesCredential = (name: string): boolean =>
  name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).some((word) => CREDENTIAL_WORD.test(word));

/** The texts that a name or a scheme marks as credentials, in the JSON that a text holds too. */
function credentialsIn(value: unknown, isNamed: boolean): string[] {
  if (typeof value === "string")
    return [...(isNamed || SCHEME.test(value) ? [value] : []), ...credentialsIn(tableIn(value), false)];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    credentialsIn(inner, isNamed || namesCredential(name)),
  );
}

function tableIn(text: string): unknown {
  const value = parseJson(text);
  return typeof value === "object" ? value : null;
}

/**
 * `credentials` must come back in nothing, and `all` in no error. Of a value such as "Bearer abc", an endpoint may
 * repeat just the token.
 */
export function secretsOf({ key, headers }: Connection): { credentials: string[]; all: string[] } {
  const bare = (values: string[]) => values.map((value) => value.replace(SCHEME, ""));
  const credentials = [key, ...bare(credentialsIn(headers, false))];
  return { credentials, all: [...credentials, ...bare(Object.values(headers))] };
}
