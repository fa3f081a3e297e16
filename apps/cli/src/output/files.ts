import { type EvidenceFile, fileKey, fileRemarks } from "@lazy/core/evidence/files";
import type { AttachmentView } from "@lazy/core/tasks/views";
import { describeSize } from "@lazy/core/text/size";
import { section } from "./entries";

export function fileLines(files: EvidenceFile[]): string[] {
  const entries = files.map((file) => {
    const about = [describeSize(file.bytes), `at ${file.head.slice(0, 8)}`, ...fileRemarks(file)];
    return `${fileKey(file)} (${about.join(", ")})\n  ${file.caption}\n  ${file.url}`;
  });
  return section("Attached files (save one with `lazy download`)", entries.join("\n"));
}

export function attachmentLines(attachments: AttachmentView[]): string[] {
  const entries = attachments.map(({ name, bytes, on, turn, note, author }) => {
    const source = {
      task: "the task",
      note: `note ${note}`,
      feedback: `the feedback of turn ${turn}`,
      question: `the question of turn ${turn}`,
    };
    return `${name} (${describeSize(bytes)}, from ${author}, with ${source[on]})`;
  });
  return section("Attachments (save one with `lazy download`)", entries.join("\n"));
}
