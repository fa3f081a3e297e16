import { plural } from "@lazy/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Virtuoso } from "react-virtuoso";
import { FileChange } from "@/changes/file-change";
import { type Lane, useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Loaded } from "@/shell/loaded";
import { useOpenTask } from "@/tasks/open-task";
import { Link } from "@/ui/link";
import { useLanes } from "./use-lanes";

const FILES_SHOWN = 25;

function Child({ lane, commit }: { lane: Lane; commit: string }) {
  const { which } = useOpenTask();
  const query = useQuery(useTRPC().tasks.changes.queryOptions({ ...which, commit }, { staleTime: Infinity }));
  return (
    <section aria-label={lane.code} className="flex flex-col gap-3 pb-6 sm:px-4">
      <h3 className="wrap-anywhere font-semibold max-sm:px-4">
        <Link href={taskPath(which.project, lane.code)} className="hover:underline">
          {lane.goal}
        </Link>{" "}
        <code className="font-normal text-faint text-xs">{commit.slice(0, 7)}</code>
      </h3>
      <Loaded query={query}>
        {({ base, head, files }) => (
          <>
            {base &&
              head &&
              files
                .slice(0, FILES_SHOWN)
                .map((file) => <FileChange key={file.path} {...{ base, head, file }} />)}
            {files.length > FILES_SHOWN && (
              <p className="text-faint max-sm:px-4">
                And {plural(files.length - FILES_SHOWN, "more file")}, on the child's own page.
              </p>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

const COMPONENTS = {
  Footer: () => (
    <p className="px-4 pb-5 text-faint">
      What the driver committed itself, such as a resolved conflict, shows only by file.
    </p>
  ),
};

/** Each accepted child's commit, in the order that they landed. */
export function ChangesByChild(): ReactNode {
  return (
    <Loaded query={useLanes()}>
      {({ lanes }) => (
        <Virtuoso
          className="flex-1 -outline-offset-2"
          data={lanes
            .flatMap((lane) => lane.accepts.map((accept) => ({ lane, ...accept })))
            .sort((one, other) => one.at.localeCompare(other.at))}
          components={COMPONENTS}
          computeItemKey={(_, { commit }) => commit}
          defaultItemHeight={400}
          increaseViewportBy={1500}
          itemContent={(_, { lane, commit }) => <Child lane={lane} commit={commit} />}
        />
      )}
    </Loaded>
  );
}
