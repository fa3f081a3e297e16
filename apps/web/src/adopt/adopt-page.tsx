"use client";

import { USUAL_WORDS } from "@lazy/core/forge/words";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { SteeringPage } from "@/projects/steering-page";
import { AdoptForm } from "./adopt-form";

export function AdoptPage(): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  const words = query.data?.forge ?? USUAL_WORDS;
  return (
    <SteeringPage
      title="Adopt"
      heading={`Adopt a ${words.pull} or branch`}
      about="Hand over work that a person began. Its agent answers the reviews and fixes the checks. Lazy only adds commits: it never force-pushes or deletes the branch."
    >
      {(project) => <AdoptForm key={project} project={project} words={words} />}
    </SteeringPage>
  );
}
