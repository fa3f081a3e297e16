import { LazyError } from "@lazy/core/errors";
import { signIn as askNextAuth } from "next-auth/react";

/** The path of the sign-in page, which then returns to the current page. */
export function signInPath(): string {
  const here = location.pathname + location.search;
  return here === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: here })}`;
}

/** Signs in, then does a full load of `next`, so that nothing fetched for someone else stays in memory. */
export async function signIn(
  { email, password }: { email: string; password: string },
  next: string,
): Promise<void> {
  const result = await askNextAuth("credentials", { email, password, redirect: false, redirectTo: "/" });
  if (result.code === "rate_limited")
    throw new LazyError(
      "rate_limited",
      "There have been too many wrong passwords. Wait 15 minutes, or reset yours.",
    );
  if (result.code === "passwords_off")
    throw new LazyError(
      "forbidden",
      "Only the operator's password works here, and this is not it. Check both fields, or use single sign-on.",
    );
  if (result.error === "CredentialsSignin")
    throw new LazyError("invalid", "That email address and password do not match an account. Check both.");
  if (result.error || !result.ok)
    throw new LazyError(
      "internal",
      "Signing in failed. Try again; if it repeats, the server's log has the cause.",
    );
  location.assign(ownPage(next));
}

/** That address if it is one of Lazy's, or else the home page. */
export function ownPage(address: string): URL {
  const target = URL.canParse(address, location.origin) ? new URL(address, location.origin) : null;
  return target?.origin === location.origin ? target : new URL(location.origin);
}
