import fc from "fast-check";
import { expect, test } from "vitest";
import { tooLargeToSave } from "./oversized";

const MB = 2 ** 20;

test("what a save keeps is within both limits, and it leaves out no more than it must", () => {
  const property = fc.property(fc.array(fc.nat(150 * MB), { maxLength: 30 }), (sizes) => {
    const files = sizes.map((bytes, at) => ({ path: String(at), bytes }));
    const left = tooLargeToSave(files, 100 * MB).map((path) => sizes[Number(path)]);
    const kept = files
      .filter(({ path }) => !tooLargeToSave(files, 100 * MB).includes(path))
      .map(({ bytes }) => bytes);
    const fits = (some: number[]) =>
      some.every((bytes) => bytes <= 100 * MB) && some.reduce((sum, bytes) => sum + bytes, 0) <= 500 * MB;
    expect(fits(kept)).toBe(true);
    for (const bytes of left) expect(fits([...kept, bytes])).toBe(false);
  });
  fc.assert(property, { seed: 17 });
});
