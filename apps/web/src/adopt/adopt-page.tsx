"use client";

import type { ReactNode } from "react";
import { SteeringPage } from "@/projects/steering-page";
import { AdoptForm } from "./adopt-form";

export function AdoptPage(): ReactNode {
  return (
    <SteeringPage
      title="Adopt"
      heading="Adopt a pull request or branch"
      about="Hand over work that a person began. Its agent answers the reviews and fixes the checks. Lazy only adds commits: it never force-pushes or deletes the branch."
    >
      {(project) => <AdoptForm key={project} project={project} />}
    </SteeringPage>
  );
}
