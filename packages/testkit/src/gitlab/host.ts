export type User = { id: number; username: string; bot: boolean };

export type Host = {
  /** With its relative URL root, if it has one. */
  url: string;
  scratch: string;
  nextId(): number;
  user(username: string): User;
  /** Sends a webhook. */
  send(hook: { url: string; secret: string }, event: string, payload: object): void;
};

export const ROLES = { guest: 10, reporter: 20, developer: 30, maintainer: 40 };

export const now = () => new Date().toISOString();

/** Thrown to answer a request with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function found<T>(row: T | null | undefined, what = "Not found"): T {
  if (!row) throw new Refusal(404, `404 ${what}`);
  return row;
}
