import Link from "next/link";
import { usePathname, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useKey } from "@/ui/keys";
import { useOpenTask } from "./open-task";

function Tab({ href, name, count, hotkey }: { href: string; name: string; count?: number; hotkey: string }) {
  const router = useRouter();
  useKey(hotkey, () => router.push(href));
  return (
    <Link
      href={href}
      prefetch
      aria-current={usePathname() === href ? "page" : undefined}
      aria-keyshortcuts={hotkey}
      className="-mb-px flex h-9 items-center gap-1.5 border-transparent border-b-2 font-medium text-faint hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
    >
      {name}{" "}
      {!!count && <span className="rounded-full bg-hover px-1.5 font-normal text-soft text-xs">{count}</span>}
    </Link>
  );
}

export function TaskTabs(): ReactNode {
  const { task, path } = useOpenTask();
  return (
    <nav aria-label="Task" className="flex shrink-0 gap-4 border-b px-4 sm:gap-5 md:px-6">
      <Tab hotkey="1" href={path} name="Overview" />
      <Tab hotkey="2" href={`${path}/turns`} name="Turns" count={task.turns.length} />
      <Tab hotkey="3" href={`${path}/changes`} name="Changes" count={task.diff_stat.files} />
      <Tab hotkey="4" href={`${path}/commits`} name="Commits" count={task.commits.length} />
    </nav>
  );
}
