"use client";

import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";

export function NotFound(): ReactNode {
  return (
    <EmptyState
      icon={SearchX}
      title="Not found"
      heading="h1"
      action={<LinkButton href="/">Go to your projects</LinkButton>}
    >
      <title>Not found · Lazy</title>
      There is nothing at this address. Check it, and that you are signed in to the right account.
    </EmptyState>
  );
}
