import { LIMITS } from "@lazy/core/limits";

export type GivenFile = { file: File; isFolder?: boolean };

export const holdsFiles = (data: DataTransfer | null): boolean => data?.types.includes("Files") ?? false;

export function droppedFiles(data: DataTransfer | null): GivenFile[] {
  return [...(data?.items ?? [])].flatMap((item) => {
    const file = item.getAsFile();
    return file ? { file, isFolder: item.webkitGetAsEntry()?.isDirectory } : [];
  });
}

/** Nothing if the paste is text for the box. Text that no box would take becomes a file. */
export function pastedFiles(data: DataTransfer | null): GivenFile[] {
  const text = new File([data?.getData("text/plain") ?? ""], "pasted.txt");
  if (text.size > LIMITS.promptBytes) return [{ file: text }];
  // An office program puts a picture of the copied text beside the text.
  return text.size > 0 && data?.types.includes("text/html") ? [] : droppedFiles(data);
}
