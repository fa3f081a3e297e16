import { LIMITS } from "@lazy/core/limits";
import { harmless, oneLine } from "@lazy/core/text/harmless";
import { z } from "zod";

// The values in a forge's answers. A tenant can name any server as their forge, so none is trusted.

export const id = z.number().transform(String);
export const number = z.int32();
export const sha = z.string().regex(/^[0-9a-f]{40}$/);
export const line = z.string().transform(oneLine);
export const time = z.iso.datetime({ offset: true });

/** A forge may take no fractions of a second. */
export const sinceParameter = (since: Date): string => since.toISOString().replace(/\.\d+Z$/, "Z");

export const text = z
  .string()
  .nullish()
  .transform((value) => harmless((value ?? "").slice(0, LIMITS.forgeTextChars)));

/** The URL is shown as a link, so only http and https are allowed. */
export const link = z.url({ protocol: /^https?$/ }).transform(oneLine);
