"use client";

import { plural } from "@lazy/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { useLiveProject } from "@/projects/use-live-project";
import { SetUpPanel } from "@/set-up/set-up-panel";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { Section } from "@/ui/section";

const MARKS = {
  ok: <CircleCheck role="img" aria-label="Fine" className="mt-0.75 text-good" />,
  warning: <TriangleAlert role="img" aria-label="Warning" className="mt-0.75 text-warn" />,
  failed: <CircleAlert role="img" aria-label="Failed" className="mt-0.75 text-bad" />,
};

function Size({
  name,
  indent,
  of,
}: {
  name: ReactNode;
  indent: string;
  of: { characters: number; tokens: number };
}) {
  return (
    <li className={`flex flex-wrap items-baseline justify-between gap-x-4 py-2 pr-3 ${indent}`}>
      <span className="wrap-anywhere">{name}</span>
      <span className="text-faint text-xs tabular-nums">
        {plural(of.characters, "character")}, about {plural(of.tokens, "token")}
      </span>
    </li>
  );
}

function SetUp() {
  const trpc = useTRPC();
  const input = { project: usePlace().project };
  const project = useQuery(trpc.projects.get.queryOptions(input)).data;
  useLiveProject([trpc.projects.get.queryFilter(input), trpc.trials.read.queryFilter(input)]);
  return project?.default_branch ? <SetUpPanel key={project.name} project={project} /> : null;
}

export function DoctorTab(): ReactNode {
  const query = useQuery(useTRPC().projects.doctor.queryOptions({ project: usePlace().project }));
  return (
    <Loaded query={query}>
      {({ ok, checks, system_prompt, lazy_md }) => (
        <Column
          heading="Doctor"
          about={ok ? "This project can run a task." : "Something keeps this project from running a task."}
        >
          <ul className="rows -mt-3">
            {checks.map(({ name, status, message }) => (
              <li key={name} className="flex gap-2.5 px-3 py-2.5">
                {MARKS[status]}
                <div className="min-w-0">
                  <p className="font-medium">{name}</p>
                  <p className="wrap-anywhere whitespace-pre-wrap text-soft">{message}</p>
                </div>
              </li>
            ))}
          </ul>
          <SetUp />
          <Section
            title="What instructions cost"
            about="Lazy adds this to every request of a task's agent. Providers cache it."
          >
            <ul className="rows">
              <Size name="System prompt" indent="pl-3" of={system_prompt} />
              <Size name="of which LAZY.md, with its preamble" indent="pl-6" of={lazy_md} />
              {lazy_md.files.map((file) => (
                <Size
                  key={file.path}
                  name={<code className="text-xs">{file.path}</code>}
                  indent="pl-9"
                  of={file}
                />
              ))}
            </ul>
          </Section>
        </Column>
      )}
    </Loaded>
  );
}
