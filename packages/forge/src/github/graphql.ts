import { LazyError } from "@lazy/core/errors";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { z } from "zod";
import { rateLimited } from "../http/rate-limited";
import type { Client } from "./client";
import { GITHUB } from "./site";

// GraphQL has no ETags, so each call costs. An idle poll must make none.

const RATE_LIMIT_MS = 60_000;

const failureShape = z.object({
  data: z.unknown().optional(),
  errors: z.array(
    z.object({
      type: z.string().optional(),
      message: z.string(),
      extensions: z.object({ code: z.string().optional() }).optional(),
    }),
  ),
});

const withPull = z.object({ repository: z.object({ pullRequest: z.looseObject({}) }) });

/** GitHub has understood the query and declined it, for the reason in `words`. */
export class GraphqlRefusal extends LazyError {
  readonly words: string;
  /** The server is too old to know a field. */
  readonly isUnknownField: boolean;

  constructor(words: string, isUnknownField: boolean) {
    super("forge_refused", `GitHub answered: ${words}`);
    this.words = words;
    this.isUnknownField = isUnknownField;
  }
}

/** A failure comes with status 200, and a list of errors. */
export async function ask(client: Client, query: string, variables: object): Promise<unknown> {
  try {
    return await client.graphql(query, { ...variables });
  } catch (error) {
    const { errors = [], data } = failureShape.safeParse(error).data ?? {};
    const [first] = errors;
    if (!first) throw error;
    // A field that the token may not read is null, and the rest of the pull request still counts.
    if (errors.every(({ type }) => type === "FORBIDDEN") && withPull.safeParse(data).success) return data;
    if (first.type?.startsWith("RATE_LIMIT"))
      throw rateLimited(GITHUB.name, new Date(Date.now() + RATE_LIMIT_MS).toISOString());
    const words = clip(oneLine(first.message), 300).replace(/\.?$/, ".");
    if (!first.type && !first.extensions)
      throw new LazyError("forge_unreachable", `GitHub does not answer. ${words}`);
    throw new GraphqlRefusal(words, first.extensions?.code === "undefinedField");
  }
}

/** The answer to a query of one pull request. */
export function pullIn<Shape extends z.ZodType>(shape: Shape, answer: unknown): z.output<Shape> {
  return shape.parse(withPull.parse(answer).repository.pullRequest);
}
