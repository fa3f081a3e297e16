import { z } from "zod";
import { LIMITS } from "../limits";
import { lineInput } from "../text/inputs";
import { EFFORTS } from "./agents";

// The kinds of value that settings have, each with its own error message.

export const choice = <const T extends readonly [string, ...string[]]>(values: T) => {
  const error = `use one of ${values.join(", ")}`;
  return z.string(error).trim().toLowerCase().pipe(z.enum(values, error));
};

export const whole = (least: number, most: number) => {
  const error = `use a whole number from ${least} to ${most}, with no quotes`;
  return z.int(error).min(least, error).max(most, error);
};

const DOLLARS = `use a number of dollars from 0 to ${LIMITS.dollars}, such as 2.50, with no quotes`;

export const dollars = z.number(DOLLARS).min(0, DOLLARS).max(LIMITS.dollars, DOLLARS);

export const flag = z.boolean("use true or false, with no quotes");

export const argument = (error: string) =>
  z
    .string(error)
    .max(LIMITS.commandChars, `the limit is ${LIMITS.commandChars} characters`)
    .regex(/^[^\0]*$/, "a command cannot hold a NUL");

export const shellCommand = argument("give a shell command, in quotes").trim();

export const effortSchema = choice(EFFORTS);

/** The model's name becomes an argument of the agent's program, so it must not look like a flag. */
export const modelSchema = lineInput(LIMITS.nameChars).regex(/^\w\S*$/, "this is not a model's name");

export function isWebAddress(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search;
}

export const webAddress = z.string().trim().max(LIMITS.addressChars).refine(isWebAddress, {
  message: "give an http or https URL, with no password or query in it",
  abort: true,
});

/** A model API's base URL. `/v1` and a route after it are dropped, since people paste the URL with and without them. */
export const endpointSchema = webAddress.overwrite((text) => {
  const url = URL.parse(text);
  return url
    ? url.origin + url.pathname.replace(/(\/v1(\/(messages|responses|chat\/completions|models))?)?\/*$/, "")
    : text;
});
