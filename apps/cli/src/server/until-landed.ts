import { type AcceptsView, describePlace } from "@lazy/core/accept/queue";
import type { AcceptView } from "@lazy/core/tasks/views";
import { printNote } from "../output/print";
import type { TaskName } from "../session";
import type { Api } from "./connect";
import { retryWhileDown } from "./retry-while-down";

/** Waits for an accept to land, through restarts of the server. Throws if it is refused. */
export async function untilLanded(api: Api, name: TaskName, accept_id: string): Promise<AcceptView> {
  for (;;) {
    const accept = await retryWhileDown(() => api.tasks.awaitAccept.query({ ...name, accept_id }));
    if (accept.state !== "landing") return accept;
    printNote(stillLanding(accept));
  }
}

/** Waits for several accepts to end, through restarts of the server. */
export async function untilAllEnded(api: Api, project: string, accept_ids: string[]): Promise<AcceptsView> {
  for (;;) {
    const accepts = await retryWhileDown(() => api.tasks.awaitAccepts.query({ project, accept_ids }));
    const [first] = accepts.landing;
    if (!first) return accepts;
    printNote(
      `${accepts.landing.length} of ${accept_ids.length} left. ${first.code}: ${stillLanding(first)}`,
    );
  }
}

function stillLanding({ checking, queue, target, reasons }: AcceptView): string {
  const doing = checking ? "Still running accept_check." : "Still landing.";
  const place = queue && queue.length > 1 ? [`It is ${describePlace(queue, target)}.`] : [];
  return [doing, ...place, ...reasons.map(({ message }) => message)].join(" ");
}
