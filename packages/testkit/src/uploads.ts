import { hash, randomBytes } from "node:crypto";
import { ATTACHMENTS_PATH, type UploadView } from "@lazy/core/attachments/views";
import sharp from "sharp";

/** Uploads a file as a person does. A refusal is thrown as its `{ code, message }`. */
export async function upload(
  { url, token }: { url: string; token: string },
  project: string,
  name: string,
  body: string | Buffer,
): Promise<UploadView> {
  const response = await fetch(`${url}${ATTACHMENTS_PATH}?${new URLSearchParams({ project, name })}`, {
    method: "PUT",
    headers: { authorization: `Bearer ${token}` },
    body,
  });
  const answer = await response.json();
  if (!response.ok) throw answer.error;
  return answer;
}

/** A PNG that is like no other, and that does not compress. */
export function noisePicture(width = 40, height = 30): Promise<Buffer> {
  const raw = { width, height, channels: 3 } as const;
  return sharp(randomBytes(width * height * 3), { raw })
    .png({ compressionLevel: 0 })
    .toBuffer();
}

/** The pictures in a request to a model, in any protocol. */
export function picturesIn(body: string): Buffer[] {
  const pictures: Buffer[] = [];
  JSON.parse(body, (_, value) => {
    const isAddress = typeof value === "string" && value.startsWith("data:image/");
    const base64 = isAddress ? value.split(",")[1] : value?.type === "image" && value.source?.data;
    if (base64) pictures.push(Buffer.from(base64, "base64"));
    return value;
  });
  return pictures;
}

/** A digest of what a picture shows, since the clipboard encodes a PNG anew. */
export async function pixelsOf(picture: Buffer): Promise<string> {
  return hash("sha256", await sharp(picture).removeAlpha().raw().toBuffer());
}
