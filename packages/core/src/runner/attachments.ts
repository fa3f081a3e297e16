/** What goes with a prompt of a task that has attachments. The runner gets each file with its turn's token. */
export type PromptAttachments = {
  /** All of the task's. The agent's folder holds these and no others. */
  files: { id: string; name: string }[];
  /** The prompt names some of them. */
  are_named: boolean;
  /** Those that the model is to see with the prompt. */
  pictures: { id: string; name: string; type: string }[];
  /** An earlier prompt of the same conversation had some. */
  follows_pictures: boolean;
};
