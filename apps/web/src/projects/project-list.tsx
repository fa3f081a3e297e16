import { FolderGit2, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "@/client/trpc";
import { ScriptedBadge } from "@/ui/badge";
import { Link } from "@/ui/link";

export function ProjectList({ projects }: { projects: Project[] }): ReactNode {
  return (
    <ul aria-label="Projects" className="rows -mt-4">
      {projects.map((project) => (
        <li key={project.name}>
          <Link
            href={`/${project.name}`}
            className="flex items-center gap-3 p-3 -outline-offset-2 hover:bg-inset"
          >
            <FolderGit2 className="size-4 text-faint" />
            <div className="min-w-0 flex-1">
              <p className="flex items-center gap-2 font-medium">
                <span className="truncate">{project.slug}</span>
                {project.scripted && <ScriptedBadge />}
              </p>
              <p className="truncate text-faint text-xs">{project.origin ?? "Hosted by Lazy"}</p>
            </div>
            <span className="flex max-w-1/3 items-center gap-1 text-faint text-xs">
              <GitBranch className="size-3" />
              <span className="truncate">{project.default_branch ?? "No commits yet"}</span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
