import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { startTestGitea } from "@lazy/testkit/forges/gitea";
import { runJob, workflow } from "@lazy/testkit/forges/gitea-actions";
import { startInstall } from "@lazy/testkit/install";
import { startModelServer } from "@lazy/testkit/model-server";
import { test as base, expect } from "@playwright/test";
import { CLUSTER, issueDriver } from "./agents/issue-driver";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";

const KEY = "dummy-key-for-a-gitea-journey";
const NAME = { project: "default/shop", task: "ready-issues" };
const THINGS = ["cart", "search", "totals"];

/** An install with the project `shop`, whose origin is on a real Gitea and has three labelled issues and another. */
async function setUp(scratch: string, pollMs: number) {
  const [forge, model, install] = await Promise.all([
    startTestGitea(scratch),
    startModelServer({ key: KEY, script: issueDriver }),
    startInstall({ env: { LAZY_FORGE_POLL_MS: String(pollMs) } }),
  ]);
  const api = apiClient(install.url, install.token);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  const repo = await forge.addRepository({ "lazy.toml": '[review]\nmode = "off"\n', ...workflow("test") });
  await forge.addTeam(repo.name, "lazy", { permission: "admin" });
  await repo.protect("main", ["lazy/accept"]);
  for (const thing of THINGS)
    await repo.openIssue("eve", { title: `Add ${thing}`, body: "Please.", labels: ["ready"] });
  await repo.openIssue("eve", { title: "Add nothing", body: "Not yet." });
  const token = await forge.tokenFor("lazy", { readOnly: true });
  await api.projects.create.mutate({ project: NAME.project, origin: repo.cloneUrl, token });
  const show = () => api.tasks.show.query(NAME);
  const close = () => Promise.all([install.stop(), model.close(), forge.close()]);
  return { forge, install, api, repo, show, close };
}

type Shop = Awaited<ReturnType<typeof setUp>>;

const test = base.extend<{ open: (pollMs: number) => Promise<Shop> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async open({}, use) {
    const scratch = mkdtempSync(join(tmpdir(), "lazy-web-"));
    let shop: Shop;
    await use(async (pollMs) => {
      shop = await setUp(scratch, pollMs);
      return shop;
    });
    await shop?.close();
    rmSync(scratch, { recursive: true, force: true });
  },
});

/** From the open pull request on, all that people do happens on Gitea. */
async function reviewAndMerge({ forge, repo, show }: Shop, whileFailing = async () => {}): Promise<void> {
  const { number } = (await show()).pull_request;
  const files = async (branch: string) =>
    (await repo.git("ls-tree", "--name-only", branch)).split("\n").filter((name) => name.endsWith(".txt"));
  const replies = async () =>
    (await repo.comments({ pull: number })).filter(({ body }) => body.includes("Tested, for"));
  expect(await files("lazy/ready-issues")).toEqual(["cart.txt", "search.txt", "totals.txt"]);

  const lines = ["cart.txt", "totals.txt"].map((path) => ({ path, line: 1, body: `Is ${path} tested?` }));
  await repo.review("ben", number, { lines });
  await expect
    .poll(async () => (await replies()).map(({ path }) => path).sort(), { timeout: 180_000 })
    .toEqual(["cart.txt", "totals.txt"]);
  expect(await files("lazy/ready-issues")).toContain("tests.txt");

  const commit = await repo.git("rev-parse", "lazy/ready-issues");
  await runJob(forge.gitea, repo.name, { commit, result: "FAILURE", log: "1 failed\nexpected docs.txt" });
  await whileFailing();
  await expect.poll(() => files("lazy/ready-issues"), { timeout: 180_000 }).toContain("docs.txt");
  await expect.poll(async () => repo.gate(await repo.git("rev-parse", "lazy/ready-issues"))).toBe("passed");

  await repo.merge("ana", number);
  await expect.poll(async () => (await show()).pull_request.state).toBe("merged");
  const task = await show();
  expect([task.status, ...task.turns.map(({ cause }) => cause)]).toEqual([
    "complete",
    "start",
    "comment",
    "ci",
  ]);
  expect(await files("main")).toEqual(["cart.txt", "docs.txt", "search.txt", "tests.txt", "totals.txt"]);
  expect(await Promise.all([1, 2, 3, 4].map(repo.isIssueOpen))).toEqual([false, false, false, true]);
  expect(await replies()).toHaveLength(2);
}

test("on a real Gitea with webhooks and no poll, three issues become a cluster that Claude Code takes to a merge", {
  tag: "@long",
}, async ({ page, context, open }) => {
  test.setTimeout(600_000);
  const shop = await open(3_600_000);
  const { forge, install, repo } = shop;
  const task = taskPage(page);
  const settings = `${install.url}/${NAME.project}/settings/forge`;
  await signIn(page, install);

  await test.step("a wrong token is refused, a weak one is named, and a second tab follows", async () => {
    const other = await context.newPage();
    for (const tab of [other, page]) await tab.goto(settings);
    await page.getByRole("radio", { name: "Gitea" }).click();
    await field(page, "Token").fill("wrong");
    await button(page, "Connect with the token").click();
    await expect(alert(page)).toContainText("Gitea does not take this token");
    await saveScreenshots(page, "gitea-connect");
    await field(page, "Token").fill(await forge.tokenFor("lazy", { readOnly: true }));
    await button(page, "Connect with the token").click();
    await expect(other.getByText("Give the token the scope write:issue.")).toBeVisible();
    await expectAccessible(page, "a weak connection");
    await saveScreenshots(page, "gitea-weak");
    await other.close();
  });

  await test.step("connecting again keeps the secret, although a reply is lost", async () => {
    const shown = page.getByRole("figure", { name: "webhook secret" });
    const secret = await shown.innerText();
    await page.route("**/*github.connect?*", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await field(page, "Token").fill(await forge.tokenFor("lazy"));
    await button(page, "Connect with the token").click();
    await expect(page.getByText("What will not work")).toBeHidden();
    await expect(alert(page)).toBeVisible();
    await button(page, "Connect with the token").click();
    await expect(shown).toHaveText(secret);
    await repo.addWebhook({
      url: await page.getByRole("figure", { name: "payload URL" }).innerText(),
      secret,
    });
    await saveScreenshots(page, "gitea-connected");
  });

  const errors = watchConsole(page);
  await test.step("a member links their login", async () => {
    await page.getByRole("link", { name: "Link your login" }).click();
    await page.getByRole("button", { name: /^Link your login on Gitea/ }).click();
    await field(page.getByRole("dialog"), "Token").fill(
      await forge.tokenFor("ana", { scopes: ["read:user"] }),
    );
    await saveScreenshots(page, "gitea-link");
    await button(page, "Link").click();
    await expect(page.getByText("Linked to ana")).toBeVisible();
    await saveScreenshots(page, "gitea-account");
  });

  await test.step("the labelled issues become a cluster, which is submitted", async () => {
    await page.goto(`${install.url}/${NAME.project}/import`);
    await page.getByRole("radio", { name: "Issues" }).click();
    await field(page, "Label").selectOption("ready");
    await page.getByRole("radio", { name: "One new cluster" }).click();
    await field(page, "Goal of the cluster").fill(CLUSTER);
    await page.getByRole("button", { name: "Import 3 tasks" }).click();
    await button(page, "Start").first().click();
    await expect(task.status).toHaveText("Ready for review", { timeout: 240_000 });
    await button(page, "Submit").first().click();
    await expect(task.status).toHaveText("Submitted");
  });

  await reviewAndMerge(shop, async () => {
    await expect(
      page.getByRole("list", { name: "Checks" }).getByRole("img", { name: "Failed" }),
    ).toBeVisible();
    await saveScreenshots(page, "gitea-task");
  });
  await expect(task.status).toHaveText("Accepted");
  await page.goto(settings);
  await expect(page.getByRole("region", { name: "Recent deliveries" })).toContainText("pull_request.closed");
  await saveScreenshots(page, "gitea-deliveries");
  expect(errors).toEqual([]);
});

test("with no webhook, and from the CLI, the same work comes to the same end", { tag: "@long" }, async ({
  open,
}) => {
  test.setTimeout(600_000);
  const shop = await open(2000);
  const { forge, install, api, show } = shop;
  const lazy = async (args: string[], input?: string) => {
    const { code, stdout, stderr } = await install.lazy(args, { input });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const connected = await lazy(
    ["project", "connect", "--forge", "gitea"],
    `\uFEFF${await forge.tokenFor("lazy")} \r\n`,
  );
  expect(connected).toMatch(/on Gitea, writing as lazy\.\n\n.*api\/webhooks\/gitea/s);
  expect(await lazy(["project", "link-login"], await forge.tokenFor("ana"))).toBe("Linked ana on Gitea.\n");
  expect(await lazy(["doctor"])).toContain("on Gitea, writing as lazy.");
  await lazy(["create", "--type", "cluster", "--goal", CLUSTER]);
  await lazy(["import", "--issues", "ready", "--parent", NAME.task]);
  await lazy(["start", NAME.task]);
  await expect.poll(async () => (await show()).turns[0]?.ending, { timeout: 240_000 }).toBe("final");
  expect(await lazy(["submit", NAME.task])).toContain("/pulls/5");

  await reviewAndMerge(shop);
  expect((await api.github.connection.query({ project: NAME.project })).deliveries).toEqual([]);
  await lazy(["project", "disconnect"]);
  expect((await api.projects.get.query({ project: NAME.project })).forge).toBeNull();
});
