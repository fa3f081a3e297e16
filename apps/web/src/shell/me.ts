import { createContext, use } from "react";
import type { Me } from "@/client/trpc";

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("Only a page inside the shell knows who is signed in.");
  return me;
}
