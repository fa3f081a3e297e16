/** Ends the prompt of each step whose answer replaces the turn's report. */
export const WHOLE_REPORT =
  "End with your whole report again, as things stand now. It replaces what you have said so far in this turn.";
