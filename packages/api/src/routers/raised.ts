import { listRaised, listRaisedInput } from "@lazy/engine/notes/raised-item-views";
import { resolveItem, resolveItemInput } from "@lazy/engine/notes/resolve-item";
import { asPerson, person, router, send, thenShow } from "../procedures";

export const raised = router({
  list: person.input(listRaisedInput).query(asPerson(listRaised)),
  resolve: send(resolveItemInput).mutation(thenShow(resolveItem)),
});
