"use client";

import { type InboxItem, NEED_NAMES, type Need } from "@lazy/core/tasks/inbox";
import { useQuery } from "@tanstack/react-query";
import {
  CircleAlert,
  CircleDot,
  CirclePause,
  CircleStop,
  ClipboardList,
  Inbox,
  Lock,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldAlert,
  Undo2,
  Wallet,
} from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { LineCounts } from "@/changes/line-counts";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useLive } from "@/client/use-live";
import { taskPath } from "@/client/use-place";
import { useReread } from "@/client/use-reread";
import { CheckMark, FlagMark } from "@/evidence/evidence-marks";
import { TroubledSchedules } from "@/schedules/troubled-schedules";
import { ConnectionNotice } from "@/shell/connection-notice";
import { Loaded } from "@/shell/loaded";
import { useMe } from "@/shell/me";
import { TopBar } from "@/shell/top-bar";
import { EmptyState } from "@/ui/empty-state";
import { Link } from "@/ui/link";
import { Paged } from "@/ui/paged";
import { Segments } from "@/ui/segments";
import { Ago } from "@/ui/time";
import { useListKeys } from "@/ui/use-list-keys";

const NEEDS: Record<Need, [LucideIcon, string]> = {
  refused: [CircleAlert, "text-bad"],
  reverted: [Undo2, "text-warn"],
  question: [MessageCircleQuestion, "text-accent"],
  failure: [CircleAlert, "text-bad"],
  plan: [ClipboardList, "text-accent"],
  budget: [Wallet, "text-warn"],
  check: [CircleAlert, "text-bad"],
  approval: [Lock, "text-warn"],
  findings: [ShieldAlert, "text-warn"],
  stopped: [CircleStop, "text-faint"],
  review: [CircleDot, "text-accent"],
  waiting: [CirclePause, "text-accent"],
};

function Row({ item }: { item: InboxItem }) {
  const [Icon, ink] = NEEDS[item.need];
  return (
    <Link
      href={taskPath(item.project, item.code)}
      className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-4 gap-y-0.5 border-b px-4 py-2.5 -outline-offset-2 hover:bg-inset lg:grid-cols-[9rem_minmax(0,1fr)_auto]"
    >
      <span className="flex h-5 items-center gap-1.5 text-soft">
        <Icon className={ink} />
        {NEED_NAMES[item.need]}
      </span>
      <span className="max-lg:order-1 max-lg:col-span-2">
        <span className="flex items-center gap-x-3 max-sm:flex-wrap">
          <span className="truncate font-medium">{item.goal}</span>
          {item.need !== "check" && <CheckMark check={item.check} />}
          <FlagMark flags={item.flags} />
        </span>
        <span className="block truncate text-faint">{item.detail}</span>
      </span>
      <span className="flex h-5 items-center gap-4 text-faint text-xs">
        <span className="max-w-32 truncate">{item.project.split("/")[1]}</span>
        <span className="w-20 text-right max-sm:hidden">
          {item.diff_stat.files > 0 && <LineCounts {...item.diff_stat} />}
        </span>
        <span className="text-right sm:w-14">
          <Ago at={item.updated_at} />
        </span>
      </span>
    </Link>
  );
}

function Items({ items }: { items: InboxItem[] }) {
  return (
    <section ref={useListKeys()} aria-label="What needs you">
      <Paged rows={items}>
        {(item) => (
          <li key={item.id}>
            <Row item={item} />
          </li>
        )}
      </Paged>
    </section>
  );
}

export function InboxPage(): ReactNode {
  const { everywhere, account } = useTRPC();
  const client = useTRPCClient();
  const { email } = useMe();
  const mine = useSearchParams().has("mine");
  const query = useQuery(everywhere.inbox.queryOptions());
  const onData = useReread([
    everywhere.inbox.queryFilter(),
    everywhere.troubledSchedules.queryFilter(),
    account.me.queryFilter(),
  ]);
  const connection = useLive((handlers) =>
    client.everywhere.live.subscribe(undefined, { ...handlers, onData }),
  );
  return (
    <>
      <TopBar title="Inbox">
        <Segments
          label="Whose tasks"
          options={{ all: "Everyone's", mine: "Mine" }}
          value={mine ? "mine" : "all"}
          onChange={(next) => history.replaceState(null, "", next === "mine" ? "?mine" : location.pathname)}
        />
      </TopBar>
      <ConnectionNotice connection={connection} />
      <h1 className="sr-only">Inbox</h1>
      <div className="relative flex-1 overflow-y-auto">
        <TroubledSchedules owner={mine ? email : null} />
        <Loaded query={query}>
          {(all) => {
            const items = all.filter(({ owner }) => !mine || owner === email);
            if (items.length) return <Items items={items} />;
            return (
              <EmptyState icon={Inbox} title="Nothing needs you">
                A task shows here when it is ready for review, has a plan or a question, or has failed. Open a
                project to start one.
              </EmptyState>
            );
          }}
        </Loaded>
      </div>
    </>
  );
}
