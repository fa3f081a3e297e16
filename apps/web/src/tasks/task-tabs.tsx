import type { ReactNode } from "react";
import { Tabs } from "@/ui/tabs";
import { useOpenTask } from "./open-task";

export function TaskTabs(): ReactNode {
  const { task, path } = useOpenTask();
  const tabs = [
    { href: path, name: "Overview" },
    { href: `${path}/turns`, name: "Turns", count: task.turns.length },
    { href: `${path}/changes`, name: "Changes", count: task.diff_stat.files },
    { href: `${path}/commits`, name: "Commits", count: task.commits.length },
    { href: `${path}/subtasks`, name: "Subtasks", count: task.children.length + task.left_unfinished.length },
    { href: `${path}/journal`, name: "Journal", count: task.journal.length },
  ];
  return <Tabs label="Task" tabs={tabs} />;
}
