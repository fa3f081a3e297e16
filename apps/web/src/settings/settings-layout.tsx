"use client";

import type { ReactNode } from "react";
import { usePlace } from "@/client/use-place";
import { TopBar } from "@/shell/top-bar";
import { Tabs } from "@/ui/tabs";

export function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  const path = `/${usePlace().project}/settings`;
  const tabs = [
    { href: path, name: "Configuration" },
    { href: `${path}/history`, name: "History" },
    { href: `${path}/github`, name: "GitHub" },
    { href: `${path}/doctor`, name: "Doctor" },
  ];
  return (
    <>
      <TopBar title="Settings" under="project" />
      <Tabs label="Project settings" tabs={tabs} />
      {children}
    </>
  );
}
