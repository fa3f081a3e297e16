import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  randomBytes,
  timingSafeEqual,
} from "node:crypto";
import { LazyError } from "@lazy/core/errors";

export type Secrets = {
  /** A separate secret for each purpose, the same in every process of the install. */
  derive(purpose: string): string;
  /** `ownerId` binds the result to its team, project or person, so a sealed value copied to another's row does not open. */
  seal(plain: string, ownerId: string): string;
  open(sealed: string, ownerId: string): string;
  /** The secrets of the previous key, during a rotation. */
  previous: Secrets | null;
  opensWithOwnKey(sealed: string, ownerId: string): boolean;
};

const CIPHER = "aes-256-gcm";

export function createSecrets(secretKey: string, previousKey?: string): Secrets {
  const keyFor = (purpose: string) => createHmac("sha256", secretKey).update(purpose).digest();
  const sealingKey = keyFor("sealed values");
  const previous = previousKey ? createSecrets(previousKey) : null;

  function unseal(sealed: string, ownerId: string): string | null {
    const bytes = Buffer.from(sealed.slice("v1.".length), "base64url");
    try {
      const decipher = createDecipheriv(CIPHER, sealingKey, bytes.subarray(0, 12), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(ownerId)).setAuthTag(bytes.subarray(12, 28));
      return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
    } catch {
      return null;
    }
  }

  return {
    previous,
    opensWithOwnKey: (sealed, ownerId) => unseal(sealed, ownerId) !== null,
    derive: (purpose) => keyFor(`derived: ${purpose}`).toString("base64url"),

    seal(plain, ownerId) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv(CIPHER, sealingKey, nonce).setAAD(Buffer.from(ownerId));
      const data = Buffer.concat([cipher.update(plain), cipher.final()]);
      return `v1.${Buffer.concat([nonce, cipher.getAuthTag(), data]).toString("base64url")}`;
    },

    open(sealed, ownerId) {
      const plain = unseal(sealed, ownerId) ?? previous?.open(sealed, ownerId);
      if (plain !== undefined) return plain;
      throw new LazyError(
        "no_credential",
        "A stored key or token cannot be decrypted, because LAZY_SECRET_KEY has changed. Set LAZY_SECRET_KEY_PREVIOUS to the old value, or enter the secret again.",
      );
    },
  };
}

export function newToken(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString("base64url")}`;
}

/** An id that people type into commands, such as a note's or a raised item's. */
export function shortId(): string {
  return randomBytes(6).toString("hex");
}

/** The end of a secret, by which a person knows it again. A short one would give too much away. */
export function hintOf(secret: string): string {
  return secret.length >= 16 ? secret.slice(-4) : "";
}

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

export function isSameSecret(one: string, other: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(one)), Buffer.from(sha256(other)));
}
