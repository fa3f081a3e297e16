import type { Account, Repository } from "@lazy/core/forge/facts";
import { z } from "zod";
import { id, line, link } from "../http/shapes";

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
