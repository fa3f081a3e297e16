import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";

/** Hands in what GitHub sent the person back with. Its code works once, so this never asks twice. Null if there is none. */
export function useReturn<T>(
  handIn: (input: { code: string; state: string }) => Promise<T>,
): UseQueryResult<T> | null {
  const parameters = useSearchParams();
  const [code, state] = [parameters.get("code") ?? "", parameters.get("state") ?? ""];
  const enabled = Boolean(code && state);
  const query = useQuery({
    queryKey: ["back from GitHub", code],
    queryFn: () => handIn({ code, state }),
    enabled,
    retry: false,
    staleTime: "static",
  });
  return enabled ? query : null;
}
