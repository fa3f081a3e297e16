// @module-tag long
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseOrigin } from "@lazy/core/access/origin";
import { fetchBranch, pushCommit } from "@lazy/git/remote";
import { createRepository as createBare } from "@lazy/git/repository";
import { generateSshKey } from "@lazy/git/ssh-key";
import { createRepository, git } from "@lazy/testkit/repositories";
import { startSlowLine, startSlowOrigin } from "@lazy/testkit/slow-line";
import { startSshServer } from "@lazy/testkit/ssh-server";
import { afterAll, describe, test } from "vitest";
import { guardedFetch } from "../../kernel/access/guarded-fetch";
import { guardedRequest } from "../lfs/guarded-request";

// Each test takes most of a minute and no processor time, so they run concurrently.

const scratch = await mkdtemp(join(tmpdir(), "lazy-stalls-"));
const closers: (() => unknown)[] = [];
afterAll(() => Promise.all(closers.map((close) => close())).then(() => rm(scratch, { recursive: true })));

const BYTES = 420_000;
const STALLS = { freeBytes: 20_000, bytesPerSecond: 0 };
/** The transfer takes longer than the timeout for a stall. */
const CRAWLS = { freeBytes: 20_000, bytesPerSecond: 8000 };

const full = await createRepository(scratch, { "large.dat": randomBytes(BYTES) });
const commit = await git(full, "rev-parse", "HEAD");

async function emptyRepository() {
  const repo = await mkdtemp(join(scratch, "bare-"));
  await createBare(repo);
  return repo;
}

const remoteAt = (url, privateKey = null) => ({
  origin: parseOrigin(url),
  pinnedAddress: null,
  token: null,
  privateKey,
});

const OPEN = {
  async HTTP(repo, pace) {
    const line = await startSlowOrigin(repo, pace);
    closers.push(line.close);
    return remoteAt(line.url);
  },
  async SSH(repo, pace) {
    const [ssh, key] = [await startSshServer(repo), await generateSshKey("test")];
    ssh.authorised.push(key.publicKey);
    const line = await startSlowLine(Number(new URL(ssh.url).port), pace);
    closers.push(line.close, ssh.close);
    return remoteAt(`ssh://git@127.0.0.1:${line.port}/r.git`, key.privateKey);
  },
};

const fetchFrom = async (remote) => fetchBranch(await emptyRepository(), remote, "main");

describe.concurrent("a transfer", () => {
  test("by git is given up if it stalls, and not if it crawls", async ({ expect }) => {
    const outcomes = Object.values(OPEN).flatMap((open) => [
      open(join(full, ".git"), STALLS).then(fetchFrom).catch(String),
      open(join(full, ".git"), CRAWLS).then(fetchFrom),
      emptyRepository()
        .then((repo) => open(repo, STALLS))
        .then((remote) => pushCommit(join(full, ".git"), remote, { branch: "main", onto: null, commit })),
    ]);
    const silent = expect.stringContaining("did not answer in time");
    const expected = [silent, commit, { kind: "failed", words: silent }];
    expect(await Promise.all(outcomes)).toEqual([...expected, ...expected]);
  });

  test("whose TLS handshake gets no answer is given up", async ({ expect }) => {
    const { origin } = await OPEN.HTTP(join(full, ".git"), { freeBytes: 0, bytesPerSecond: 0 });
    await expect(fetchFrom(remoteAt(origin.address.replace("http", "https")))).rejects.toThrow(
      "did not answer in time",
    );
  });

  test("with a forge or an LFS server is given up if it stalls, and not if it crawls", async ({ expect }) => {
    const http = createServer((_, response) => response.end(Buffer.alloc(BYTES)));
    await once(http.listen(0, "127.0.0.1"), "listening");
    closers.push(() => http.close().closeAllConnections());
    const engine = { env: { allowPrivateHosts: [] } };
    const readers = [
      async (href) =>
        (
          await guardedFetch(engine, { setByOperator: true, ifUnknown: "forge_unreachable" })(href)
        ).arrayBuffer(),
      async (href) =>
        (await guardedRequest(engine, { method: "GET", href, headers: {} }, () => true)).body.arrayBuffer(),
    ];
    const outcomes = readers.flatMap((read) =>
      [STALLS, CRAWLS].map(async (pace) => {
        const line = await startSlowLine(http.address().port, pace);
        closers.push(line.close);
        return read(`http://127.0.0.1:${line.port}/`).then(
          (body) => body.byteLength,
          (error) => (error.cause ?? error).code,
        );
      }),
    );
    expect(await Promise.all(outcomes)).toEqual([
      "UND_ERR_BODY_TIMEOUT",
      BYTES,
      "UND_ERR_BODY_TIMEOUT",
      BYTES,
    ]);
  });
});
