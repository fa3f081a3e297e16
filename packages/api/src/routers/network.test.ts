import { join } from "node:path";
import { freePort } from "@lazy/infra/processes/ports";
import { refusalOf } from "@lazy/testkit/api-client";
import { startCompanyNetwork } from "@lazy/testkit/company-network";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { startMailServer, startReceiver } from "@lazy/testkit/receivers";
import { createRepository, git } from "@lazy/testkit/repositories";
import { startSshServer } from "@lazy/testkit/ssh-server";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";

const KEY = "dummy-key-behind-a-proxy";
const [server, company, model, receiver] = await Promise.all([
  startTestServer({ env: { LAZY_ALLOW_PRIVATE_HOSTS: "direct.acme.example" } }),
  startCompanyNetwork(),
  startModelServer({ key: KEY }),
  startReceiver(),
]);
const { project } = await createProject(server);
/** Not the operator, so the address rules hold. */
const { api } = await server.addMember("default", "admin");
const closedPort = await freePort();
const use = (env) => Object.entries(env).map(([name, value]) => vi.stubEnv(name, value));

beforeEach(() => {
  use({ ...company.env, NO_PROXY: "" });
  company.reset();
  server.engine.resolveHost = () => Promise.reject(new Error("This DNS knows no outside names."));
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all([server, company, model, receiver].map((one) => one.close()));
});

let count = 0;
/** A new name each time, so that no connection is reused. */
const at = (scheme, url) => `${scheme}://${company.host(`host-${++count}`, url)}`;
const addProject = (origin, more = { token: server.token }) =>
  api.projects.create.mutate({ project: newProjectName(), origin, ...more });
const setWebhook = (url) => api.projects.setWebhook.mutate({ project, url });

const SURFACES = {
  origin: (scheme) => addProject(`${at(scheme, server.url)}/git/${project}.git`),
  key: (scheme) => api.projects.setModelKey.mutate({ project, key: KEY, endpoint: at(scheme, model.url) }),
  webhook: (scheme) => setWebhook(at(scheme, receiver.url)),
};

function runCli(scheme) {
  const { PATH, HTTP_PROXY, HTTPS_PROXY, NODE_EXTRA_CA_CERTS } = process.env;
  const login = { LAZY_URL: at(scheme, server.url), LAZY_TOKEN: server.token };
  return lazyCommand({ PATH, HTTP_PROXY, HTTPS_PROXY, NODE_EXTRA_CA_CERTS, ...login })(["project", "list"]);
}

test.each([
  ["https", "url"],
  ["https", "secureUrl"],
  ["http", "url"],
  ["http", "secureUrl"],
])(
  "an origin, a model, a webhook and the CLI's server are reached over %s by the proxy's %s",
  async (scheme, proxy) => {
    use({ HTTP_PROXY: company[proxy], HTTPS_PROXY: company[proxy] });
    const cli = async () => expect(await runCli(scheme)).toMatchObject({ code: 0, stderr: "" });
    for (const call of [...Object.values(SURFACES), cli]) {
      await call(scheme);
      const host = `host-${count}.acme.example`;
      expect(company.log.at(-1)).toContain(scheme === "https" ? `CONNECT ${host}:443` : ` http://${host}/`);
    }
  },
);

const wrongLogin = company.url.replace("@", "x@");
test.each([
  [
    "is down",
    () => use({ HTTPS_PROXY: company.url.replace(/\d+$/, closedPort) }),
    /HTTPS_PROXY does not answer \(ECONNREFUSED\).*heck that it is up/,
  ],
  [
    "refuses the login",
    () => use({ HTTPS_PROXY: wrongLogin }),
    /407.*orrect the user and password in HTTPS_PROXY/,
  ],
  ["gets no login", () => use({ HTTPS_PROXY: company.url.replace(/\/\/.*@/, "//") }), /asks for a login/],
  ["forbids the host", () => (company.refusal = 403), /refuses connections to host-.*403.*NO_PROXY/],
  [
    "leads to an unknown authority",
    () => use({ NODE_EXTRA_CA_CERTS: "" }),
    /of host-.* not trusted.*NODE_EXTRA_CA_CERTS/,
  ],
  [
    "has an unknown authority",
    () => use({ NODE_EXTRA_CA_CERTS: "", HTTPS_PROXY: company.secureUrl }),
    /of the proxy in HTTPS_PROXY is not trusted/,
  ],
  ["leads to an expired certificate", () => (company.isExpired = true), /has expired.*renewed/],
])(
  "if the proxy %s, each surface names that and the next step, and blames no credential",
  async (_, spoil, words) => {
    spoil();
    const refusals = Object.values(SURFACES).map(async (call) => (await refusalOf(call("https"))).message);
    for (const message of await Promise.all([...refusals, runCli("https").then(({ stderr }) => stderr)])) {
      expect(message).toMatch(words);
      expect(message).not.toMatch(/token|credential|refused the key/);
      expect(message).not.toMatch(company.password);
    }
  },
);

test("a refused login is not taken for a plain HTTP server's own answer", async () => {
  use({ HTTP_PROXY: wrongLogin });
  const words = "The proxy in HTTP_PROXY refused its login";
  for (const call of Object.values(SURFACES))
    expect((await refusalOf(call("http"))).message).toContain(words);
  expect((await runCli("http")).stderr).toContain(words);
});

test("a private address, or a name that has or can only have one, is refused before the proxy is asked", async () => {
  const named = at("https", receiver.url);
  server.engine.resolveHost = async (host) => (named.endsWith(host) ? ["127.0.0.1"] : []);
  for (const url of [receiver.url, named, "https://wiki", "https://wiki.internal"])
    for (const call of [setWebhook, addProject])
      expect(await refusalOf(call(`${url}/a.git`))).toMatchObject({ code: "forbidden" });
  expect(company.log).toEqual([]);
});

test("a host in NO_PROXY is not asked of the proxy, so it must be known here", async () => {
  use({ NO_PROXY: "other.example, .acme.example" });
  for (const call of Object.values(SURFACES))
    expect((await refusalOf(call("https"))).message).toContain("was not found");
  expect(company.log).toEqual([]);
});

test("an SSH origin is reached through a tunnel, and if the proxy allows none, directly or not at all", async () => {
  const source = await createRepository(server.scratch, { "a.txt": "a" });
  await git(source, "clone", "--bare", ".", "bare.git");
  const ssh = await startSshServer(join(source, "bare.git"));
  onTestFinished(ssh.close);
  const key = await api.teams.createDeployKey.mutate({ team: "default" });
  ssh.authorised.push(key.public_key);
  const add = () =>
    addProject(`ssh://git@${company.host("ssh", ssh.url)}:2222/a.git`, { deploy_key_id: key.id });
  expect(await add()).toMatchObject({ default_branch: "main" });
  expect(company.log).toContain("CONNECT ssh.acme.example:2222");
  company.refusal = 403;
  expect((await refusalOf(add())).message).toContain("refuses connections to ssh.acme.example, port 2222");
  server.engine.resolveHost = async () => ["127.0.0.1"];
  const direct = ssh.url.replace("127.0.0.1", "direct.acme.example");
  expect(await addProject(direct, { deploy_key_id: key.id })).toMatchObject({ default_branch: "main" });
});

test("mail goes directly, to a server that has its certificate from the private authority", async () => {
  const mail = await startMailServer(company.certificate);
  onTestFinished(mail.close);
  server.engine.env.mail = { url: mail.url, from: "lazy@acme.example" };
  const invite = () => api.teams.invite.mutate({ team: "default", role: "viewer", email: "a@acme.example" });
  expect(await invite()).toMatchObject({ mailed: true });
  use({ NODE_EXTRA_CA_CERTS: "" });
  expect(await invite()).toMatchObject({ mailed: false });
  expect(company.log).toEqual([]);
});

test("a 403 for an origin over plain HTTP is put down to the token or the proxy", async () => {
  company.refusal = 403;
  expect((await refusalOf(SURFACES.origin("http"))).message).toMatch(
    /access token.*Or the proxy in HTTP_PROXY/,
  );
});
