/** Reads a text file as editors save it: UTF-8 or UTF-16, with or without a BOM, or Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes)
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
}

function decode(bytes: Uint8Array): string {
  const wide = utf16Order(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  const utf8 = new TextDecoder().decode(bytes);
  const faults = utf8.split("\uFFFD").length - 1;
  // A log that was cut in mid-character is still UTF-8, while Windows-1252 almost never reads as any.
  if (faults <= (utf8.match(/[^\p{ASCII}\uFFFD]/gu)?.length ?? 0) || isUtf8(bytes)) return utf8;
  // Without `stream`, Node 20 takes a short cut that reads Latin-1 and so loses curly quotes.
  return new TextDecoder("windows-1252").decode(bytes, { stream: true });
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function utf16Order(bytes: Uint8Array): "utf-16le" | "utf-16be" | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // With no BOM, the zero halves of Latin letters give it away.
  const start = bytes.subarray(0, 512);
  const zeros = (parity: number) => start.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  if (bytes.length % 2 === 1) return null;
  if (zeros(1) > start.length / 4 && zeros(0) < zeros(1) / 4) return "utf-16le";
  if (zeros(0) > start.length / 4 && zeros(1) < zeros(0) / 4) return "utf-16be";
  return null;
}
