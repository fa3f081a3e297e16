import { sha256 } from "../kernel/secrets";
import type { OriginFacts } from "./origin-remote";

/** For a cache of an origin's answers, which must not outlive a change of its address or credential. */
export function originKey({ id, origin, sealedOriginToken, deployKeyId }: OriginFacts): string {
  return sha256(JSON.stringify([id, origin, sealedOriginToken, deployKeyId]));
}
