import { taskInput } from "@lazy/engine/access/scope";
import {
  discardLineComment,
  discardLineCommentInput,
  saveLineComment,
  saveLineCommentInput,
} from "@lazy/engine/changes/line-comments";
import { readFile, readFileInput } from "@lazy/engine/changes/read-file";
import {
  lineCommentsInput,
  listLineComments,
  listViewed,
  markViewed,
  markViewedInput,
} from "@lazy/engine/changes/review-marks";
import { asPerson, person, router } from "../procedures";

export const changes = router({
  file: person.input(readFileInput).query(asPerson(readFile)),
  comments: person.input(lineCommentsInput).query(asPerson(listLineComments)),
  saveComment: person.input(saveLineCommentInput).mutation(asPerson(saveLineComment)),
  discardComment: person.input(discardLineCommentInput).mutation(asPerson(discardLineComment)),
  viewed: person.input(taskInput).query(asPerson(listViewed)),
  markViewed: person.input(markViewedInput).mutation(asPerson(markViewed)),
});
