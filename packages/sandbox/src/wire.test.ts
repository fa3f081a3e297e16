import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CHANNELS, frame, readFrames } from "./wire";

const read = (chunks: Buffer[]) => Readable.from(readFrames(Readable.from(chunks))).toArray();

test("frames come out as they went in, wherever the bytes are split", async () => {
  const frames = fc.array(
    fc.record({
      channel: fc.constantFrom(...CHANNELS),
      data: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    }),
  );
  await fc.assert(
    fc.asyncProperty(frames, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
      const bytes = Buffer.concat(sent.map(({ channel, data }) => frame(channel, data)));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(await read(chunks)).toEqual(sent);
    }),
    { seed: 1 },
  );
});

test("a frame that claims to be huge is refused before it is held", async () => {
  await expect(read([Buffer.from([2, 255, 255, 255, 255])])).rejects.toThrow("not a frame");
});
