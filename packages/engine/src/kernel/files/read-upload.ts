import type { Chunks } from "@lazy/git/hashed-files";

/** Gives `use` the request's body, up to a little past `maxBytes`, and then discards what it left of that. */
export async function readUpload<Made>(
  request: Request,
  maxBytes: number,
  use: (chunks: Chunks) => Promise<Made>,
): Promise<Made> {
  const reader = (request.body ?? new Blob([]).stream()).getReader();
  let read = 0;
  async function* rest(): Chunks {
    while (read <= maxBytes) {
      const { value } = await reader.read();
      if (!value) return;
      read += value.length;
      yield value;
    }
  }
  try {
    return await use(rest());
  } finally {
    // An answer that overtakes the upload can reach its sender as a broken connection.
    for await (const _ of rest());
  }
}
