import clsx from "clsx";
import { CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import type { Project, Team } from "@/client/trpc";
import { LinkButton } from "@/ui/button";
import { Section } from "@/ui/section";

type Step = { title: string; done: boolean; detail: string; link?: { href: string; name: string } };

function stepsOf(team: Team, projects: Project[]): Step[] {
  const own = projects.find((project) => !project.scripted);
  const forAdmins = (path: string, name: string) =>
    team.can_administer ? { href: `/${team.slug}/-/${path}`, name } : undefined;
  const askAdmin = team.can_administer ? "" : " An admin of the team can add one.";
  return [
    {
      title: "The sandbox works",
      done: team.sandbox.ok,
      detail: team.sandbox.problem ?? "Agents run apart from your files and keys.",
    },
    {
      title: "Add a model key",
      done: team.model_keys.length > 0,
      detail: `It is stored encrypted, and agents never see it.${askAdmin}`,
      link: forAdmins("settings", "Add key"),
    },
    {
      title: "Connect a repository",
      done: own !== undefined,
      detail: `A git URL, a local path, or one that Lazy hosts.${askAdmin}`,
      link: forAdmins("new", "Connect"),
    },
    {
      title: "Create a first task",
      // A sample project comes with one task, which does not count.
      done: own !== undefined && team.task_count > projects.filter((project) => project.scripted).length,
      detail: "Say what you want. The agent works on a branch of its own.",
      link: own?.can_steer ? { href: `/${own.name}/new`, name: "New task" } : undefined,
    },
  ];
}

/** What a team still needs before it can work. Gone once all is done. */
export function Checklist({ team, projects }: { team: Team; projects: Project[] }): ReactNode {
  const steps = stepsOf(team, projects);
  const doneCount = steps.filter((step) => step.done).length;
  if (doneCount === steps.length) return null;
  return (
    <Section
      title="Set up your team"
      aside={<span className="text-faint text-xs">{`${doneCount} of ${steps.length} done`}</span>}
    >
      <ol className="rows">
        {steps.map(({ title, done, detail, link }) => (
          <li key={title} className="flex items-center gap-3 p-3">
            {done ? (
              <CircleCheck role="img" aria-label="Done" className="mt-0.5 size-4 self-start text-good" />
            ) : (
              <CircleDashed role="img" aria-label="To do" className="mt-0.5 size-4 self-start text-faint" />
            )}
            <div className="min-w-0 flex-1">
              <p className={clsx("font-medium", done && "text-soft")}>{title}</p>
              {!done && <p className="wrap-anywhere whitespace-pre-wrap text-soft">{detail}</p>}
            </div>
            {!done && link && <LinkButton href={link.href}>{link.name}</LinkButton>}
          </li>
        ))}
      </ol>
    </Section>
  );
}
