import { choosePictures } from "@lazy/core/attachments/pictures";
import { isCluster } from "@lazy/core/clusters/children";
import { attachmentsPrompt } from "@lazy/core/prompts/attachments-prompt";
import type { PromptAttachments } from "@lazy/core/runner/attachments";
import type { Change } from "../kernel/change";
import { ATTACHMENTS, attachmentView } from "../lifecycle/attachments";
import type { TurnRun } from "./lease";

type Prompt = {
  prompt: string;
  /** What the prompt hands over. */
  inputs: { id: string }[];
  /** Its reader remembers no earlier prompt, and so is told again of the files that were heard before. */
  retells: boolean;
};

/** Adds to a prompt the files of its inputs, and says what the runner must fetch for it. */
export async function tellAttachments(
  { tx, env }: Change,
  { task, turn, has }: TurnRun,
  { prompt, inputs, retells }: Prompt,
): Promise<{ prompt: string; attachments?: PromptAttachments }> {
  if (!has.attachments && task.pictureBytes === 0) return { prompt };
  const handed = new Set(inputs.map(({ id }) => id));
  const rows = await tx.attachment.findMany({ where: { taskId: task.id }, ...ATTACHMENTS });
  const all = rows.map((row) => ({
    ...attachmentView(env, row),
    pictureBytes: row.upload.pictureBytes,
    type: row.upload.pictureType ?? "",
    isHanded: handed.has(row.inputId),
  }));
  // A reviewer hears no input, and judges the work by all that was given.
  const isReview = turn.kind === "review";
  const earlier = all.filter((file) => isReview || file.delivered_in_turn !== null);
  const told = all.filter((file) => file.isHanded || (retells && earlier.includes(file)));
  const heldBytes = retells || isReview ? 0 : task.pictureBytes;
  const pictures = choosePictures(told, heldBytes);
  const pictureBytes = pictures.reduce((sum, picture) => sum + (picture.pictureBytes ?? 0), heldBytes);
  if (!isReview && pictureBytes !== task.pictureBytes)
    await tx.task.update({ where: { id: task.id }, data: { pictureBytes }, select: { id: true } });
  const section = () => attachmentsPrompt(told, { isDriver: isCluster(task) && !isReview });
  return {
    prompt: told.length ? `${prompt}\n${section()}\n` : prompt,
    attachments: {
      files: all.map(({ id, name }) => ({ id, name })),
      follows_pictures: heldBytes > 0,
      are_named: told.length > 0,
      pictures: pictures.map(({ id, name, type }) => ({ id, name, type })),
    },
  };
}
