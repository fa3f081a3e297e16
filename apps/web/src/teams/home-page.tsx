"use client";

import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useMe } from "@/shell/me";

export function HomePage(): ReactNode {
  const { teams } = useMe();
  if (teams.some(({ projects }) => projects.length)) return redirect("/inbox");
  const [team] = teams;
  return redirect(team ? `/${team.slug}` : "/account");
}
