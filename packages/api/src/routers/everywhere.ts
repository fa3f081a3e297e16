import { findAnywhere, findAnywhereInput } from "@lazy/engine/views/find-anywhere";
import { followInbox, listInbox } from "@lazy/engine/views/inbox";
import { listTroubledSchedules } from "@lazy/engine/views/schedule-views";
import { asPerson, person, router } from "../procedures";

/** The procedures that span all of the caller's projects. */
export const everywhere = router({
  troubledSchedules: person.query(asPerson(listTroubledSchedules)),
  inbox: person.query(asPerson(listInbox)),
  live: person.subscription(({ ctx, signal }) => followInbox(ctx.engine, ctx.caller, signal)),
  find: person.input(findAnywhereInput).query(asPerson(findAnywhere)),
});
