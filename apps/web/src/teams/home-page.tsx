"use client";

import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useMe } from "@/shell/me";

export function HomePage(): ReactNode {
  const [team] = useMe().teams;
  return redirect(team ? `/${team.slug}` : "/account");
}
