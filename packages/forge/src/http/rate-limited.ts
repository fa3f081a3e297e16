import { LazyError } from "@lazy/core/errors";

export function rateLimited(forgeName: string, retry_at: string): LazyError {
  const time = retry_at.slice(11, 19);
  return new LazyError("forge_unreachable", `${forgeName}'s rate limit holds until ${time} UTC.`, {
    retry_at,
  });
}
