import type { Account, Repository } from "@lazy/core/forge/facts";
import { LIMITS } from "@lazy/core/limits";
import { harmless, oneLine } from "@lazy/core/text/harmless";
import { z } from "zod";

// The parts of GitHub's answers that Lazy reads. A tenant can name any server as their GitHub, so none is trusted.

export const id = z.number().transform(String);
export const number = z.int32();
export const sha = z.string().regex(/^[0-9a-f]{40}$/);
export const line = z.string().transform(oneLine);
export const time = z.iso.datetime({ offset: true });

/** GitHub takes no fractions of a second. */
export const sinceParameter = (since: Date): string => since.toISOString().replace(/\.\d+Z$/, "Z");

export const text = z
  .string()
  .nullish()
  .transform((value) => harmless((value ?? "").slice(0, LIMITS.forgeTextChars)));

/** The URL is shown as a link, so only http and https are allowed. */
export const link = z.url({ protocol: /^https?$/ }).transform(oneLine);

/** GitHub gives null for an account that has been deleted. */
export const account = z
  .object({ id, login: line, type: z.string().optional() })
  .nullable()
  .transform(
    (user): Account => ({ id: user?.id ?? "", login: user?.login ?? "ghost", isBot: user?.type === "Bot" }),
  );

export const repository = z
  .object({
    id,
    full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
    clone_url: link,
    html_url: link,
    permissions: z.object({ push: z.boolean() }).optional(),
  })
  .transform((found): Repository & { mayPush: boolean } => ({
    id: found.id,
    name: found.full_name,
    cloneUrl: found.clone_url,
    webUrl: found.html_url,
    mayPush: found.permissions?.push ?? false,
  }));
