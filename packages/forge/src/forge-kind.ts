import type { Account, Hint } from "@lazy/core/forge/facts";
import type { ForgeAdvice } from "@lazy/core/forge/views";
import type { ForgeWords } from "@lazy/core/forge/words";
import type { Forge } from "./forge";

/** Where a forge's API is, and how to reach it. */
export type Site = { apiUrl: string; fetch: typeof fetch };

/** An origin as its web server would name it. `path` has no `.git`, and no slash at either end. */
export type OriginAddress = { site: string; path: string };

export type Delivery = {
  /** A redelivery has the same id. */
  id: string | null;
  /** Set if it comes from an app that is installed on many repositories. */
  installationId?: string | null;
  /** Null if the delivery names no repository. */
  hint: Hint | null;
  isSignedWith(secret: string): Promise<boolean>;
};

/** What Lazy knows of a make of forge, before any project is connected to one. */
export type ForgeKind = {
  words: ForgeWords;
  /** The hosts of its public services, so that a form can choose it for an origin there. */
  hosts: string[];
  advice: ForgeAdvice;
  /** The events that the webhook should send, as the forge's form names them. */
  events: readonly string[];
  /**
   * The API's address in one spelling, and the repository's name there. `apiUrl` is what a person typed, which may be
   * the forge's home page. Null if no repository of this forge could have that address.
   */
  locate(origin: OriginAddress, apiUrl: string | undefined): { apiUrl: string; repository: string } | null;
  /** Makes no request yet. */
  open(site: Site, repository: string, token: string): Forge;
  ownerOfToken(site: Site, token: string): Promise<Account>;
  /** What to do about a push that the forge refused with these words, where they do not say. */
  remedyForPush?(words: string): string | null;
  readDelivery(headers: Headers, body: string): Delivery;
};
