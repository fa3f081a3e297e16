export function fileAnchor(path: string): string {
  return `file-${encodeURIComponent(path)}`;
}
