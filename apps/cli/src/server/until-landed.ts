import type { AcceptView } from "@lazy/core/tasks/views";
import { printNote } from "../output/print";
import type { TaskName } from "../session";
import type { Api } from "./connect";
import { rideOut } from "./ride-out";

/** Waits through restarts of the server. A refusal is thrown. */
export async function untilLanded(api: Api, name: TaskName, accept_id: string): Promise<AcceptView> {
  for (;;) {
    const accept = await rideOut(() => api.tasks.awaitAccept.query({ ...name, accept_id }));
    if (accept.state !== "landing") return accept;
    const doing = accept.checking ? "Still running accept_check." : "Still landing.";
    printNote([doing, ...accept.reasons.map(({ message }) => message)].join(" "));
  }
}
