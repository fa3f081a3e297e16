"use client";

import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";

export default function ErrorPage({ error }: { error: Error }): ReactNode {
  return (
    <EmptyState
      icon={TriangleAlert}
      title="This page failed"
      heading="h1"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {error.message} Prompts and feedback that you typed are kept.
    </EmptyState>
  );
}
