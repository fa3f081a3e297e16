import { expect, test } from "vitest";
import { githubForge } from "./github-forge";

const apiUrl = "https://github.test";
const JSON_TYPE = { "content-type": "application/json" };
let count = 0;

/** The statuses of a commit, from a GitHub that gives `answer` for each page of them. */
function listerOf(answer: (page: number, etag: string | null) => Response) {
  const fetch = async (input, init) => {
    const { pathname, searchParams } = new URL(input);
    if (!pathname.endsWith("/statuses")) return Response.json({ total_count: 0, check_runs: [] });
    return answer(Number(searchParams.get("page") ?? 1), new Headers(init.headers).get("if-none-match"));
  };
  const forge = githubForge({ apiUrl, fetch }, "a/b", { token: `token-${++count}` });
  return () => forge.listChecks("head");
}

const linkTo = (page: number) => ({ link: `<${apiUrl}/statuses?page=${page}>; rel="next"` });
const streamed = (pull: (stream: ReadableStreamDefaultController) => void) =>
  new Response(new ReadableStream({ pull }), { headers: JSON_TYPE });

test("the row after a full page is found, though that page's ETag has not changed", async () => {
  const rows = Array.from({ length: 101 }, (_, id) => ({ id, context: `check ${id}`, state: "success" }));
  let total = 100;
  const list = listerOf((page, etag) => {
    if (page === 2) return Response.json(rows.slice(100));
    if (etag) return new Response(null, { status: 304 });
    return Response.json(rows.slice(0, 100), { headers: { etag: '"1"', ...(total > 100 && linkTo(2)) } });
  });
  expect(await list()).toHaveLength(100);
  total++;
  expect(await list()).toHaveLength(101);
});

test.each([
  ["breaks off", () => streamed((stream) => stream.error(new Error("reset")))],
  ["is empty", () => new Response("", { headers: JSON_TYPE })],
  ["is a proxy's page", () => new Response("<html>")],
])("a list that %s is an outage, and not a list of none", async (_, answer) => {
  await expect(listerOf(answer)()).rejects.toMatchObject({ code: "forge_unreachable" });
});

test.each([
  ["body", () => streamed((stream) => stream.enqueue(new Uint8Array(1024 ** 2)))],
  ["chain of pages", (page: number) => Response.json([], { headers: linkTo(page + 1) })],
])("an endless %s is given up", async (_, answer) => {
  await expect(listerOf(answer)()).rejects.toThrow("larger than Lazy reads");
});
