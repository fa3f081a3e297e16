import { z } from "zod";
import { LIMITS } from "../limits";
import { harmless, oneLine } from "./harmless";

const EMPTY = "this cannot be empty";

/** One line of a person's or an agent's text. */
export function lineInput(max: number): z.ZodString {
  return z.string().overwrite(oneLine).min(1, EMPTY).max(max, `the limit is ${max} characters`);
}

/** A prompt, feedback or a reason; it may be empty. */
export const proseInput = z
  .string()
  .refine((text) => new TextEncoder().encode(text).length <= LIMITS.promptBytes, {
    message: `the limit is ${LIMITS.promptBytes / 1024 ** 2} MB; attach longer material as a file (on the command line, with --attach)`,
    abort: true,
  })
  .overwrite((text) =>
    harmless(text)
      .replace(/^\uFEFF|^\s*\n/, "")
      .trimEnd(),
  );

export const requiredProseInput = proseInput.min(1, EMPTY);

/** It may be empty. As with `git commit -m`, a line that begins with "#" is kept. */
export const commitMessageInput = z
  .string()
  .max(LIMITS.commitMessageChars, {
    message: `the limit is ${LIMITS.commitMessageChars} characters; shorten the message`,
    abort: true,
  })
  .overwrite((text) => harmless(text).trim());

export const emailInput = z
  .string()
  .trim()
  .toLowerCase()
  .max(LIMITS.emailChars)
  .regex(/^[^\s@<>\p{C}]+@[^\s@<>\p{C}]+$/u, "this is not an email address");

/**
 * The name or id of something that exists. Only its length is checked: any other mistake gives "not found".
 */
export const referenceInput = lineInput(2 * LIMITS.slugChars + 1);

export const shaInput = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{7,40}$/, "give a commit's hash, 7 to 40 hexadecimal digits");

/** A key or token as people paste it. It ends up in a header, so it must be printable ASCII. */
export const secretInput = z
  .string()
  .trim()
  .min(1, EMPTY)
  .max(LIMITS.secretChars, `the limit is ${LIMITS.secretChars} characters`)
  .regex(/^[\x21-\x7e]*$/, "this holds spaces or unusual characters; copy it again");

/** Each fault of a request as "field: what is wrong". */
export function describeIssues(error: z.core.$ZodError): string {
  const faults = error.issues.map(({ path, message }) =>
    path.length ? `${path.join(".")}: ${message}` : message,
  );
  return `${[...new Set(faults)].slice(0, 10).map(oneLine).join("; ")}.`;
}
