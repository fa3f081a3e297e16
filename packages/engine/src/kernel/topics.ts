import type { Change } from "./change";
import type { Task } from "./task";

/** What live signals are about. */
export const topics = {
  /** The project's task list. */
  project: (id: string): string => `project:${id}`,
  /** What a person may see has changed, or one of their credentials has ended. */
  access: (userId: string): string => `access:${userId}`,
  /** One of the team's turns waits for a connector. */
  connectorWork: (teamId: string): string => `connector-work:${teamId}`,
  /** A `lazy login` has been answered. */
  login: (code: string): string => `login:${code}`,
  /** A run has been stopped or has ended, or one with no agent has progressed. */
  run: (id: string): string => `run:${id}`,
  task: (id: string): string => `task:${id}`,
  /** One of this task's children has changed. */
  children: (taskId: string): string => `children:${taskId}`,
  /** An accept has joined or left one of the project's landing queues, or a check has begun in one. */
  queue: (projectId: string): string => `queue:${projectId}`,
  transcript: (taskId: string): string => `transcript:${taskId}`,
};

/** A parent's page shows its children, so the parent is signalled too. */
export function taskTopics(task: Pick<Task, "id" | "projectId" | "parentId">): string[] {
  const own = [topics.task(task.id), topics.project(task.projectId)];
  return task.parentId ? [...own, topics.children(task.parentId)] : own;
}

export function signalTask(change: Change, task: Pick<Task, "id" | "projectId" | "parentId">): void {
  change.signal(...taskTopics(task));
}

export function signalQueue(change: Change, projectId: string): void {
  change.signal(topics.queue(projectId));
}
