"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type AuditEntry, useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { Button } from "@/ui/button";
import { SCROLLS } from "@/ui/scrolls";
import { Ago } from "@/ui/time";

const DEEDS: Record<AuditEntry["action"], string> = {
  "member.invited": "invited someone",
  "member.uninvited": "revoked an invitation",
  "member.joined": "joined",
  "member.added": "added a member",
  "member.role_changed": "changed a role",
  "member.removed": "removed a member",
  "project.created": "created the project",
  "project.origin_changed": "changed the origin",
  "project.deleted": "deleted the project",
  "project.exported": "exported the project",
  "project.admins_changed": "changed the admins of",
  "key.set": "set a key",
  "key.removed": "removed a key",
  "variable.set": "set a variable",
  "variable.removed": "removed a variable",
  "mcp_credential.set": "set an MCP server's credential",
  "mcp_credential.removed": "removed an MCP server's credential",
  "price.set": "set a price",
  "price.removed": "removed a price",
  "webhook.set": "set the webhook",
  "webhook.removed": "removed the webhook",
  "gate.overridden": "accepted over a gate",
  "gate.files_approved": "approved protected files",
  "gate.review_changed": "set a task's review",
  "forge.connected": "connected a forge",
  "forge.disconnected": "disconnected a forge",
  "github.connected": "connected GitHub",
  "github.disconnected": "disconnected GitHub",
  "settings.saved": "saved the configuration",
  "settings.tried": "tried unsaved settings",
  "schedule.saved": "saved a schedule",
  "schedule.paused": "paused a schedule",
  "schedule.resumed": "resumed a schedule",
  "schedule.deleted": "deleted a schedule",
  "snapshots.discarded": "discarded the snapshots",
  "connector.shared": "shared a connector with the team",
  "team.exported": "exported the team",
};

function Entry({ author, email, action, project, detail, at }: AuditEntry) {
  return (
    <li className="flex items-baseline gap-3 px-3 py-2">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="text-soft">
          <span className="font-medium text-ink" title={email ?? undefined}>
            {author}
          </span>{" "}
          {DEEDS[action]} {project && !action.startsWith("project.") && "in "}
          <span className="text-ink">{project}</span>
        </p>
        <p className="text-faint text-xs">{detail}</p>
      </div>
      <span className="text-faint text-xs">
        <Ago at={at} />
      </span>
    </li>
  );
}

export function AuditTab(): ReactNode {
  const query = useInfiniteQuery(
    useTRPC().teams.audit.infiniteQueryOptions(
      { team: usePlace().team },
      { getNextPageParam: ({ next }) => next },
    ),
  );
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <Column
          heading="Audit log"
          about="Who changed settings, keys, members and gates. It cannot be edited."
        >
          <ol {...SCROLLS} aria-label="Audit log" className="rows -mt-3">
            {pages.flatMap(({ entries }) => entries.map((entry) => <Entry key={entry.id} {...entry} />))}
            {!pages[0]?.entries.length && (
              <li className="px-3 py-2 text-soft">Nothing has been changed yet.</li>
            )}
          </ol>
          {query.hasNextPage && (
            <Button
              className="self-start"
              busy={query.isFetchingNextPage}
              onClick={() => query.fetchNextPage()}
            >
              Show older
            </Button>
          )}
        </Column>
      )}
    </Loaded>
  );
}
