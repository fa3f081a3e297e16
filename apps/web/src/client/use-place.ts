import { useParams } from "next/navigation";

/** The address's team, project (as `team/slug`) and task. Those it does not name are empty. */
export function usePlace(): { team: string; project: string; task: string } {
  const { team = "", project, code = "" } = useParams<{ team?: string; project?: string; code?: string }>();
  return { team, project: project ? `${team}/${project}` : "", task: code };
}

export function taskPath(project: string, code: string): string {
  return `/${project}/tasks/${code}`;
}
