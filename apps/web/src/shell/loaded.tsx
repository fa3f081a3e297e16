import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { failureOf } from "@/client/failure";
import { Button } from "@/ui/button";
import { Failure } from "./failure";
import { NotFound } from "./not-found";

type Props<T> = {
  query: { data: T | undefined; error: unknown; refetch: () => unknown };
  children: (data: T) => ReactNode;
};

/** A query's answer, or why there is none. A refresh that fails leaves the last answer, and any form, in place. */
export function Loaded<T>({ query, children }: Props<T>): ReactNode {
  if (query.error && failureOf(query.error).code === "not_found") return <NotFound />;
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <div className="mx-auto w-full max-w-xl p-4">
      <Failure error={query.error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />
    </div>
  );
}

/** Shows only once the wait is long enough to notice. */
export function Loading(): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      className="grid place-items-center p-10 text-faint transition-opacity delay-300 starting:opacity-0"
    >
      <LoaderCircle className="motion-safe:animate-spin" />
    </div>
  );
}
