import { cameWith } from "@lazy/core/attachments/came-with";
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
  const entries = attachments.map(
    (file) => `${file.name} (${describeSize(file.bytes)}, from ${file.author}, with ${cameWith(file)})`,
  );
  return section("Attachments (save one with `lazy download`)", entries.join("\n"));
}
