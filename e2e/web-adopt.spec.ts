import { type BranchingScript, lazyTool } from "@lazy/sample/branching-script";
import { apiClient } from "@lazy/testkit/api-client";
import { createApp, linkInstallations } from "@lazy/testkit/github/connect";
import { BEA, personsClone } from "@lazy/testkit/persons-clone";
import { expect, test } from "@playwright/test";
import { folder, github, install, installWithGithub } from "./github-install";
import { alert, button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";

/** The scripted agent does only what its prompt asks. */
function* agent(prompt: string): BranchingScript {
  const comments = [...prompt.matchAll(/comment "(line-\d+)"/g)].map(([, key]) => key);
  const edits = [
    ...(prompt.includes("Name the export") ? ["echo export.csv > name.txt"] : []),
    ...[...prompt.matchAll(/expected "(\w+)"/g)].map(([, word]) => `echo ${word} > separator.txt`),
  ];
  yield {
    calls: [{ name: "Bash", input: { command: `${edits.join("; ")}; git add . && git commit -m Mend` } }],
  };
  for (const comment of comments) yield* lazyTool("reply", { comment, message: "It has a name now." });
  yield* lazyTool("final", {});
  return "Named the export, and mended its separator.";
}

installWithGithub(agent);

test("a person's pull request with a review and a failed check is adopted, answered and fixed by Claude Code, and merged", {
  tag: "@long",
}, async ({ page, context }) => {
  const task = taskPage(page);
  const api = apiClient(install.url, install.token);
  const repo = await github.addRepository("acme/shop", { "lazy.toml": '[review]\nmode = "off"\n' }, [
    "ana",
    "ben",
  ]);
  await createApp(api, github);
  await linkInstallations(api, github, "default", "ana");
  await api.projects.create.mutate({ project: "default/shop", repository: "acme/shop" });

  const clone = await personsClone(folder, repo.bare, "csv-export");
  const first = await clone.commit({ "separator.txt": "tab\n" }, "Export as CSV");
  await clone.git("push", "-q", "origin", "csv-export", "csv-export:dark-mode", "csv-export:spike");
  await repo.openPull("ben", {
    head: "csv-export",
    base: "main",
    title: "Export as CSV",
    body: "Half done.",
  });
  await repo.openPull("ana", {
    head: "dark-mode",
    base: "main",
    title: "Add a <b>dark</b> mode to the checkout",
  });
  await repo.openPull("eve", { head: "spike", base: "main", fork: true });
  const [thread] = repo.review("ana", 1, {
    state: "CHANGES_REQUESTED",
    lines: [{ path: "separator.txt", line: 1, body: "Name the export." }],
  });
  repo.check(first, "test", "failure", { log: 'expected "comma"' });

  await signIn(page, install);
  await page.goto(`${install.url}/default/shop`);
  await expect(page.getByRole("link", { name: "Adopt" })).toBeVisible();
  await saveScreenshots(page, "adopt-list");
  await page.getByRole("link", { name: "Adopt" }).click();
  await expect(page.getByRole("radio")).toHaveCount(2);
  await field(page, "Pull request or branch").fill("#3");
  await button(page, "Adopt").click();
  await expect(alert(page)).toContainText("#3 comes from a fork");
  await saveScreenshots(page, "adopt-refused");
  await field(page, "Pull request or branch").fill("export");
  await page.getByRole("radio", { name: /Export as CSV/ }).check();
  await saveScreenshots(page, "adopt-picked");

  await test.step("the first reply is lost, and it is adopted from a second tab and the CLI too", async () => {
    const other = await context.newPage();
    await other.goto(page.url());
    await expect(field(other, "Pull request or branch")).toHaveValue("#1");
    await page.route(/tasks\.adopt(\?|$)/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, "Adopt").click();
    await expect(task.status).toBeVisible();
    await expect(field(other, "Pull request or branch")).toHaveValue("");
    await field(other, "Pull request or branch").fill("csv-export");
    await button(other, "Adopt").click();
    await expect(other).toHaveURL(page.url());
    await other.close();
    expect((await install.lazy(["adopt", "#1"])).stdout).toContain(
      "Adopted #1 (csv-export) from ben as export-as-csv.",
    );
  });

  await expect(page.getByRole("complementary", { name: "Details" })).toContainText(
    "#1 (csv-export) from ben",
  );
  await expect(page.getByRole("list", { name: "Comments" }).getByText("Answered")).toBeVisible();
  await expect
    .poll(() => repo.git("show", "csv-export:separator.txt", "csv-export:name.txt"))
    .toBe("comma\nexport.csv");
  expect(repo.lineComments.slice(1)).toMatchObject([
    { in_reply_to_id: thread.id, body: expect.stringContaining("It has a name now.") },
  ]);
  const head = await repo.tip("csv-export");
  repo.check(head, "test", "success");
  await expect(page.getByRole("list", { name: "Checks" }).getByRole("img", { name: "Passed" })).toBeVisible();
  await saveScreenshots(page, "adopt-task");
  await page.keyboard.press("Alt+x");
  await expect(page.getByRole("dialog")).toContainText("Pull request #1 stays open");
  await saveScreenshots(page, "adopt-close");
  await button(page, "Cancel").click();

  expect((await install.lazy(["accept", "export-as-csv"])).code).toBe(0);
  await expect(task.status).toHaveText("Accepted");
  expect(await repo.git("log", "-1", "--format=%B", "main")).toContain(`Co-authored-by: ${BEA}`);
  expect(repo.pulls[0]).toMatchObject({ merged: true, title: "Export as CSV", body: "Half done." });
  expect(await repo.git("merge-base", "csv-export", first)).toBe(first);
  expect((await install.lazy(["show", "export-as-csv"])).stdout).toMatch(
    /Adopted +#1 \(csv-export\) from ben/,
  );
  expect(await api.tasks.list.query({ project: "default/shop", all: true })).toHaveLength(1);

  const spike = JSON.parse((await install.lazy(["adopt", "spike", "--json"])).stdout);
  await page.goto(spike.url);
  await expect(page.getByText("Adopted spike from Bea Author")).toBeVisible();
  await expect(page.getByText("no agent has looked at it yet")).toBeVisible();
  await saveScreenshots(page, "adopt-branch");

  await test.step("on a phone, many buttons do not cover the status", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await expect(button(page, "Sync")).toBeVisible();
    expect(await task.status.evaluate((status) => status.scrollWidth - status.clientWidth)).toBe(0);
  });
  expect(github.faults).toEqual([]);
});
