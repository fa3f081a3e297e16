import type { ReactNode } from "react";
import type { Project } from "@/client/trpc";
import { Callout, Points } from "@/ui/callout";

export function SettingsNotices({ project, className }: { project: Project; className?: string }): ReactNode {
  if (project.settings_notices.length === 0) return null;
  return (
    <div className={className}>
      <Callout tone="warning" title="Check this project's settings">
        <Points points={project.settings_notices} />
      </Callout>
    </div>
  );
}
