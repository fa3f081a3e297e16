import { expect, test } from "vitest";
import { LIMITS } from "../limits";
import { attachmentName, freeAttachmentName } from "./names";
import { choosePictures } from "./pictures";
import { whyNotAttachable, whyTooMany } from "./refusals";

test.for([
  ["../../etc/passwd", "passwd"],
  ["C:\\Users\\ana\\shot.png", "shot.png"],
  ["..", "attachment"],
  ["logs/", "attachment"],
  ["-rf", "_rf"],
  ["a\nb\u001b[31m\u0000.log", "a b␀.log"],
  ["photo\u202egnp.exe", "photognp.exe"],
  ["cafe\u0301.txt", "café.txt"],
  [`${"é".repeat(300)}.png`, `${"é".repeat(125)}.png`],
])("%j is named %j", ([given, name]) => expect(attachmentName(given)).toBe(name));

test("any text gives one plain name, which stays as it is, and any number of them can share a folder", () => {
  const parts = [
    "/",
    "\\",
    ".",
    "..",
    "-",
    " ",
    "\n",
    "\0",
    "\u001b[1m",
    "\ud83d",
    "😀".repeat(40),
    "a",
    "A",
    "e\u0301",
    ".png",
    "\u202e",
  ];
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const taken = [];
  for (let round = 0; round < 300; round++) {
    const given = Array.from({ length: below(9) }, () => parts[below(parts.length)]).join("");
    const name = freeAttachmentName(attachmentName(given), taken);
    expect(name).not.toMatch(/^\.{0,2}$|^-|[/\\\p{Cc}\p{Cs}]/u);
    expect(Buffer.byteLength(name)).toBeLessThanOrEqual(LIMITS.fileNameBytes);
    expect(attachmentName(name)).toBe(name);
    taken.push(name);
  }
  expect(new Set(taken.map((name) => name.toLowerCase())).size).toBe(taken.length);
});

test("a name that is taken gets a number before its extension, whatever its case", () => {
  expect(freeAttachmentName("image.png", ["IMAGE.png", "image-2.png"])).toBe("image-3.png");
  expect(freeAttachmentName(".env", [".env"])).toBe(".env-2");
});

test("a refusal names the file, and a file at a limit is taken", () => {
  expect(whyNotAttachable({ name: "a", bytes: LIMITS.attachmentBytes })).toBeNull();
  expect(whyNotAttachable({ name: "a", bytes: LIMITS.attachmentBytes + 1 })).toMatch(
    /^a is just too large.*25 MB/,
  );
  expect(whyTooMany(98, [{ name: "a" }, { name: "b" }])).toBeNull();
  expect(whyTooMany(99, [{ name: "a" }, { name: "b" }])).toContain("no room for b.");
});

test("a prompt takes the newest pictures that its conversation has room for", () => {
  const pictures = (count, pictureBytes) => Array.from({ length: count }, (_, at) => ({ at, pictureBytes }));
  const small = pictures(100, 1000);
  expect(choosePictures([...small, { pictureBytes: null }], 0)).toEqual(small.slice(-20));
  const large = pictures(5, LIMITS.pictureBytes);
  expect(choosePictures(large, 10 * LIMITS.pictureBytes)).toEqual(large.slice(-2));
});
