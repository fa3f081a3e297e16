/**
 * An issue's title is its reporter's text, whoever asked Lazy to take it up.
 * So is that of a tracker's row, and of adopted work.
 */
export function hasOutsideGoal(task: {
  issue: number | null;
  importedRef: string | null;
  branch?: { adoption?: unknown } | null;
}): boolean {
  return task.issue !== null || task.importedRef !== null || Boolean(task.branch?.adoption);
}
