import { LIMITS } from "@lazy/core/limits";

/** What every provider takes. */
const TAKEN = ["image/png", "image/jpeg", "image/webp"];
/** The types that are read at all. A GIF may move, so a model gets its first frame. */
const READ = [...TAKEN, "image/apng", "image/gif"];

/** From the best to the smallest. Even noise fits in the last. */
const JPEGS = [
  { side: LIMITS.picturePixels, quality: 85 },
  { side: LIMITS.picturePixels, quality: 60 },
  { side: LIMITS.picturePixels / 2, quality: 60 },
];

const within = (side: number) =>
  ({ width: side, height: side, fit: "inside", withoutEnlargement: true }) as const;

/** With no `copy`, the file will do as it is. */
export type Picture = { type: string; copy?: Buffer };

/**
 * What a model is shown of a file. Null if it is no picture, or is damaged. Claude Code would see to this itself,
 * but Codex sends a picture of any number of bytes, and ACP promises nothing.
 */
export async function makePicture(file: {
  path: string;
  size: number;
  contentType: string;
}): Promise<Picture | null> {
  if (!READ.includes(file.contentType)) return null;
  // Few requests need it, and it is slow to load.
  const { default: sharp } = await import("sharp");
  const open = () =>
    sharp(file.path, { limitInputPixels: LIMITS.pictureAreaPixels, autoOrient: true, failOn: "error" });
  try {
    const { width, height, orientation = 1 } = await open().metadata();
    // This reads every pixel, and so finds any damage.
    const png = await open().resize(within(LIMITS.picturePixels)).png().toBuffer();
    const fits = file.size <= LIMITS.pictureBytes && Math.max(width, height) <= LIMITS.picturePixels;
    if (fits && orientation === 1 && TAKEN.includes(file.contentType)) return { type: file.contentType };
    if (png.length <= LIMITS.pictureBytes) return { type: "image/png", copy: png };
    for (const { side, quality } of JPEGS) {
      const copy = await sharp(png)
        .resize(within(side))
        .flatten({ background: "white" })
        .jpeg({ quality })
        .toBuffer();
      if (copy.length <= LIMITS.pictureBytes) return { type: "image/jpeg", copy };
    }
  } catch {
    // The agent still gets the file, and is told that it is not shown.
  }
  return null;
}
