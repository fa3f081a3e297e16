/** What live signals are about. */
export const topics = {
  /** Its task list. */
  project: (id: string): string => `project:${id}`,
  task: (id: string): string => `task:${id}`,
  transcript: (taskId: string): string => `transcript:${taskId}`,
};
