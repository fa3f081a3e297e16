import { flagsOfFiles } from "@lazy/core/evidence/flags";
import { neutralise } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import { plural } from "@lazy/core/text/plural";
import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { useOpenTask } from "@/tasks/open-task";
import { Link } from "@/ui/link";
import { WithCode } from "@/ui/with-code";
import { FlagBadges } from "./flag-badges";
import { LineCounts, totalOf } from "./line-counts";
import type { Section } from "./sections";
import { ViewedTick } from "./viewed-tick";

export function SectionHeading({ section }: { section: Section }): ReactNode {
  const { task, which } = useOpenTask();
  const { title, summary, files, task: child, also_changed: shared = [] } = section;
  const flags = child
    ? task.evidence.flags.filter(({ children }) => children.includes(child))
    : flagsOfFiles(task.evidence.flags, files);
  return (
    <section aria-label={child ?? title} className="flex flex-col gap-0.5 pt-3 pb-2.5 max-sm:pl-4">
      <div className="flex items-start gap-x-2 pr-1">
        <div className="flex min-h-7 min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-0.5">
          <h3 className="wrap-anywhere font-semibold text-base">{title}</h3>
          {child && (
            <Link
              href={`${taskPath(which.project, child)}/changes`}
              title="This child's own changes"
              className="wrap-anywhere font-mono text-faint text-xs underline decoration-line underline-offset-2 hover:text-ink"
            >
              {child}
            </Link>
          )}
          {files.length > 0 && (
            <>
              <span className="text-faint text-xs">{plural(files.length, "file")}</span>
              <LineCounts {...totalOf(files)} />
            </>
          )}
          <FlagBadges flags={flags} />
        </div>
        {files.length > 0 && <ViewedTick files={files}>All viewed</ViewedTick>}
      </div>
      {summary && (
        <p className="flex max-w-3xl gap-1.5 pr-4 text-soft" title="The agent's words">
          <Bot role="img" aria-label="The agent says" className="mt-0.5 text-faint" />
          <span className="wrap-anywhere min-w-0">
            <WithCode text={summary} />
          </span>
        </p>
      )}
      {shared.length > 0 && (
        <p className="wrap-anywhere pr-4 text-faint text-xs">
          Also changed, and shown under another child: {nameSome(shared.map(neutralise))}
        </p>
      )}
      {files.length + shared.length === 0 && (
        <p className="pr-4 text-faint text-xs">Later work has undone or moved all that it changed.</p>
      )}
    </section>
  );
}
