// @module-tag long
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { refusalOf } from "@lazy/testkit/api-client";
import { startCompanyNetwork } from "@lazy/testkit/company-network";
import { LFS_RULE, objectOf, pointerTo, signedGitUrl } from "@lazy/testkit/lfs";
import { startLfsServer } from "@lazy/testkit/lfs-server";
import { serverCall, startMcpServer } from "@lazy/testkit/mcp-server";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask, createProject, newProjectName } from "@lazy/testkit/projects";
import { startReceiver } from "@lazy/testkit/receivers";
import { commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { gitmodules, pin } from "@lazy/testkit/submodules";
import { startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { startTestWorker } from "@lazy/testkit/test-worker";
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { connectionUpstream } from "./model-upstream";
import { admit } from "./proxy-admit";

const KEY = "dummy-key-behind-a-proxy";
const [server, company, model, site] = await Promise.all([
  startTestServer(),
  startCompanyNetwork(),
  startModelServer({ key: KEY }),
  startReceiver(),
]);
const endpoint = `https://${company.host("model", model.url)}`;
const SITE = company.host("site", site.url);

beforeEach(() => {
  for (const [name, value] of Object.entries(company.env)) vi.stubEnv(name, value);
  company.reset();
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all([server, company, model, site].map((one) => one.close()));
});

async function runTurn(script: string, settings = "") {
  const { project } = await createProject(server, stepsAgent({ "1.work": script }, settings));
  await server.api.settings.save.mutate({ project, toml: `sandbox.allow_hosts = ["${SITE}"]` });
  const task = await startTask(server, project);
  const settled = JSON.stringify(await task.settled());
  return { settled, printed: await task.printed(), notices: await task.notices() };
}

function startRunner() {
  const runner = startTestRunner(server);
  onTestFinished(() => runner.stop());
}

test("a worker reaches its server through the proxy, and its sandbox a listed host, trusting the authority", async () => {
  const LAZY_URL = `https://${company.host("lazy", server.url)}`;
  startTestWorker(server, { env: { ...company.env, LAZY_URL, DATABASE_URL: server.env.DATABASE_URL } });
  const { printed } = await runTurn(`curl -sS https://${SITE}; echo; curl -sS http://${SITE}/plain; echo
    curl -sS http://other.acme.example; env; od -An -v -tx1 /lazy/certificates.jks | tr -d ' \\n' | head -c 4000`);
  expect(printed).toContain(
    "the receiver's own words\nthe receiver's own words\nLazy's sandbox may not reach other",
  );
  expect(printed).toContain(
    new X509Certificate(readFileSync(company.env.NODE_EXTRA_CA_CERTS)).raw.toString("hex"),
  );
  expect(printed).not.toMatch(company.password);
  expect([...new Set(company.log)]).toEqual([
    "CONNECT lazy.acme.example:443",
    `CONNECT ${SITE}:443`,
    `GET http://${SITE}/plain`,
  ]);
});

test("LFS files come and go, a submodule is fetched and an MCP server is called, all through the proxy", async () => {
  startRunner();
  const [lfs, tracker] = await Promise.all([startLfsServer("old\n"), startMcpServer({ demands: null })]);
  onTestFinished(tracker.close);
  lfs.linksTo = `http://${company.host("objects", lfs.url)}`;
  const addressOf = (project) => `https://${company.host("git", server.url)}/git/${project}.git`;
  const lib = await createProject(server, { "lib.c": "lib\n" });
  const checkout = await createRepository(server.scratch, {
    ...stepsAgent({
      "1.work": `cat art.bin lib/lib.c; ${serverCall("tracker", "find_issue", { title: "Slow" })}
        echo new > art.bin; git commit -qam Art`,
    }),
    ...LFS_RULE,
    ".lfsconfig": `[lfs]\nurl = https://${company.host("lfs", lfs.url)}\n`,
    "art.bin": pointerTo("old\n"),
  });
  await pin(checkout, "lib", await git(lib.origin, "rev-parse", "HEAD"));
  await commitFiles(checkout, gitmodules({ lib: addressOf(lib.project) }));
  const [hosted, project] = [newProjectName(), newProjectName()];
  await server.api.projects.create.mutate({ project: hosted });
  await git(checkout, "push", "--quiet", signedGitUrl(server, hosted, server.token), "main");
  await server.api.projects.create.mutate({ project, origin: addressOf(hosted), token: server.token });
  const toml = `mcp.tracker.url = "https://${company.host("mcp", tracker.url)}/mcp"`;
  await server.api.settings.save.mutate({ project, toml });

  const task = await startTask(server, project);
  expect((await task.settled()).turn.report).toMatch(/^old\nlib\n.*Found issue 41: Slow/);
  await acceptTask(server, task.ref);
  expect(lfs.objects.get(objectOf("new\n").oid)).toBe("new\n");
});

test("a sandbox is told why the proxy refused, and never sees the proxy's own page", async () => {
  startRunner();
  company.refusal = 403;
  const { printed, notices } = await runTurn(`curl -sS http://${SITE}`);
  for (const text of [printed, notices.join()])
    expect(text).toContain(`refuses connections to ${SITE}, port 80`);
  expect(printed).not.toMatch(company.password);
});

test("an install that the proxy or a certificate stops names the cause and the next step", async () => {
  const install = () => runTurn("true", `[automation]\ninstall = "curl -sS https://${SITE}"`);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", "");
  startRunner();
  expect((await install()).settled).toMatch(/not trusted. Ask Lazy's operator .* NODE_EXTRA_CA_CERTS/);
  company.refusal = 407;
  expect((await install()).settled).toMatch(
    /refused its login.*correct the user and password in HTTPS_PROXY/,
  );
});

test("a turn that the proxy keeps from its model ends at once, and its key is not blamed", async () => {
  startRunner();
  const { project } = await createProject(server, { "lazy.toml": "" });
  await server.api.projects.setModelKey.mutate({ project, key: KEY, endpoint });
  company.refusal = 403;
  const { turn } = await (await startTask(server, project)).settled();
  expect(JSON.stringify(turn)).toMatch(/The network kept .* refuses connections to model.acme.example/);
});

test("a run's calls to its model share one tunnel", async () => {
  const access = {
    protocol: "messages",
    endpoint,
    pinned_address: null,
    key: KEY,
    auth: "bearer",
    headers: {},
  };
  const upstream = connectionUpstream(access);
  for (let calls = 0; calls < 3; calls++) {
    const { body } = await upstream({
      method: "GET",
      path: "/v1/models",
      headers: {},
      body: Buffer.alloc(0),
    });
    await body.toArray();
    await new Promise(setImmediate);
  }
  expect(company.log).toEqual(["CONNECT model.acme.example:443"]);
});

test("a forge and an MCP server that the proxy forbids are not said to refuse the token", async () => {
  const origin = `https://${company.host("git", server.url)}/git/${(await createProject(server)).project}.git`;
  const project = "default/forbidden";
  await server.api.projects.create.mutate({ project, origin, token: server.token });
  await server.api.settings.save.mutate({ project, toml: `mcp.tracker.url = "https://${SITE}/mcp"` });
  company.refusal = 403;
  const { message } = await refusalOf(
    server.api.github.connect.mutate({ project, forge: "gitea", token: "t" }),
  );
  expect(message).toMatch(/^The proxy in HTTPS_PROXY refuses connections to git.acme.example/);
  const tested = await server.api.mcpServers.test.query({ project, name: "tracker" }).catch(String);
  expect(JSON.stringify(tested)).toContain(`refuses connections to ${SITE}`);
});

test("behind the proxy, a host that a tenant listed must still be public", async () => {
  const known = { "inside.example.com": ["10.0.0.1"] };
  const resolve = async (host) => known[host] ?? Promise.reject(new Error("unknown"));
  const causes = ["outside.example.com", "inside.example.com", "db.internal", "10.0.0.1"].map(
    async (host) => {
      const settings = { allow_hosts: [{ pattern: host, set_by_operator: false }], private_hosts: [] };
      return (await admit(settings, { host, port: 443 }, resolve, true)).refusal?.cause;
    },
  );
  expect(await Promise.all(causes)).toEqual([undefined, "private", "private", "private"]);
});
