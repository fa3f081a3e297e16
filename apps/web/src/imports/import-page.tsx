"use client";

import type { ReactNode } from "react";
import { SteeringPage } from "@/projects/steering-page";
import { ImportSteps } from "./import-steps";

export function ImportPage(): ReactNode {
  return (
    <SteeringPage
      title="Import"
      heading="Import tasks"
      about="You see a preview first, and nothing starts until you start it."
    >
      {(project) => <ImportSteps key={project} project={project} />}
    </SteeringPage>
  );
}
