"use client";

import { useQuery } from "@tanstack/react-query";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { History } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Diff } from "@/changes/diff";
import { type SettingsView, useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { Ago } from "@/ui/time";
import { useEdit } from "./use-edit";

const FILE = "configuration.toml";
const DIFF_MS = 200;

function Change({ before, after }: { before: string; after: string }): ReactNode {
  const lines = (text: string) => text.replace(/(?<=.)$/, "\n");
  const options = { headerOptions: FILE_HEADERS_ONLY, timeout: DIFF_MS };
  const patch = createTwoFilesPatch(
    `a/${FILE}`,
    `b/${FILE}`,
    lines(before),
    lines(after),
    undefined,
    undefined,
    options,
  );
  if (!patch?.includes("\n@@"))
    return <pre className="max-h-80 overflow-auto px-3 py-2 text-xs">{after}</pre>;
  return <Diff path={FILE} patch={`diff --git a/${FILE} b/${FILE}\n${patch}`} split={false} />;
}

function Revisions({ view }: { view: SettingsView }) {
  const { project } = usePlace();
  const router = useRouter();
  const edit = useEdit(view);
  const query = useQuery(useTRPC().settings.history.queryOptions({ project }));
  const restore = (toml: string) => {
    edit.set(toml, view.revision);
    router.push(`/${project}/settings`);
  };
  return (
    <Loaded query={query}>
      {(revisions) =>
        revisions.length === 0 ? (
          <EmptyState icon={History} title="Nothing has been saved yet">
            Each save of the Configuration is kept here, with its author. Changes to lazy.toml are in git.
          </EmptyState>
        ) : (
          <Column
            heading="History"
            about="Each save of the Configuration. Restoring one opens it for you to check and save."
          >
            {revisions.map(({ revision, toml, author, created_at }, at) => (
              <section
                key={revision}
                aria-label={`Revision ${revision}`}
                className="-mt-3 overflow-hidden rounded-lg border"
              >
                <header className="flex h-10 items-center gap-2 border-b bg-inset pr-1.5 pl-3">
                  <h2 className="shrink-0 font-medium">Revision {revision}</h2>
                  <p className="flex-1 truncate text-faint text-xs">
                    {author} · <Ago at={created_at} />
                  </p>
                  {at === 0 && <Badge>In force</Badge>}
                  {at > 0 && view.can_edit && (
                    <Button tone="quiet" disabled={edit.isChanged} onClick={() => restore(toml)}>
                      {edit.isChanged ? "Finish your edit first" : "Restore"}
                    </Button>
                  )}
                </header>
                <Change before={revisions[at + 1]?.toml ?? ""} after={toml} />
              </section>
            ))}
          </Column>
        )
      }
    </Loaded>
  );
}

export function HistoryTab(): ReactNode {
  const query = useQuery(useTRPC().settings.show.queryOptions({ project: usePlace().project }));
  return <Loaded query={query}>{(view) => <Revisions view={view} />}</Loaded>;
}
