/** Opens the conversation of a task that a schedule made. */
export const SCHEDULE_PROMPT =
  "A schedule started this task, and will start it again. If you change nothing and raise nothing, it closes itself and nobody reads your report. So if nothing needs doing, change nothing. If you found something that a person should know, or could not do the job, say it with lazy_raise.";
