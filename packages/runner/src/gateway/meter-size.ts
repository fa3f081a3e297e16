export const CHARS_PER_TOKEN = 4;

/** About what a provider charges for an image of the largest size that it does not scale down. */
const TOKENS_PER_FILE = 1600;
/** Anything shorter is no image or document. */
const LEAST_FILE_CHARS = 256;
/** A whole value, in any protocol's field for a file. Base64 that is quoted inside a text is read as text. */
const BASE64_VALUE = /(?:"(?:data|file_data|result)": ?"|(?<!\\)"data:[\w/.+-]{1,100};base64,)[\w+/=\\-]*"/g;

/** The characters of some JSON for an estimate, with each file in base64 at a fixed size. */
export function estimatedChars(json: string): number {
  let chars = json.length;
  for (const [{ length }] of json.matchAll(BASE64_VALUE))
    if (length >= LEAST_FILE_CHARS) chars += TOKENS_PER_FILE * CHARS_PER_TOKEN - length;
  return chars;
}
