/** An issue's title is its reporter's text, whoever asked Lazy to take it up. So is that of a tracker's row. */
export function hasOutsideGoal(task: { issue: number | null; importedRef: string | null }): boolean {
  return task.issue !== null || task.importedRef !== null;
}
