import { type BranchingScript, lazyTool } from "@lazy/sample/branching-script";
import { expect, test } from "@playwright/test";
import { github, install, installWithGithub } from "./github-install";
import { alert, button, field, goTo, signIn, watchConsole, writeTask } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";

/** The scripted agent chooses what to do from its prompt. */
function* agent(prompt: string): BranchingScript {
  const comments = [...prompt.matchAll(/comment "(line-\d+)"/g)].map(([, key]) => key);
  const word = /expected "(\w+)"/.exec(prompt)?.[1] ?? (comments.length ? "Hello" : "Hi");
  yield {
    calls: [
      {
        name: "Bash",
        input: { command: `echo ${word} > greeting.txt && git add . && git commit -m ${word}` },
      },
    ],
  };
  for (const comment of comments) yield* lazyTool("reply", { comment, message: `Done for ${comment}.` });
  yield* lazyTool("final", {});
  return `The greeting is now ${word}.`;
}

installWithGithub(agent);

test("from the App's manifest to a merge on GitHub, Claude Code answers a review and fixes a failed check", {
  tag: "@long",
}, async ({ page }) => {
  const errors = watchConsole(page);
  const task = taskPage(page);
  const repo = await github.addRepository("acme/shop", { "lazy.toml": '[review]\nmode = "off"\n' }, [
    "ana",
    "ben",
  ]);
  repo.protection.set("main", []);
  github.app.browsingAs = "ana";

  await test.step("the operator creates the App, and a team installs it", async () => {
    await signIn(page, install);
    await page.goto(`${install.url}/account`);
    await page.getByRole("link", { name: "Create the GitHub App" }).click();
    await field(page, "GitHub's address").fill(github.url);
    await saveScreenshots(page, "github-new-app");
    await button(page, "Continue on GitHub").click();
    await page.getByRole("link", { name: "Open team settings" }).click();
    await page.getByRole("link", { name: "Install the App" }).click();
    await expect(button(page, "Link acme")).toBeVisible();
    await saveScreenshots(page, "github-installed");
    await button(page, "Link acme").click();
    await expect(button(page, "Unlink acme")).toBeVisible();
    await saveScreenshots(page, "github-team");
  });

  await test.step("a GitHub login signs in only once it is linked", async () => {
    await page.context().clearCookies();
    await page.goto(`${install.url}/sign-in`);
    await button(page, "Sign in with GitHub").click();
    await expect(alert(page)).toContainText("No account here is linked");
    await saveScreenshots(page, "github-sign-in");
    await signIn(page, { ...install, url: `${install.url}/sign-in?next=/account` });
    await button(page, "Link your GitHub login").click();
    await expect(page.getByText("Linked to ana")).toBeVisible();
    await saveScreenshots(page, "github-account");
    await button(page, "Sign out").click();
    await button(page, "Sign in with GitHub").click();
  });

  await goTo(page, "New project");
  await field(page, "Name").fill("shop");
  await page.getByRole("radio", { name: "GitHub" }).click();
  await field(page, "Repository").selectOption("acme/shop");
  await saveScreenshots(page, "github-picker");
  await button(page, "Create project").click();
  await writeTask(page, { goal: "Greet", prompt: "Be brief." });
  await button(page, "Create and start").click();
  await expect(task.status).toHaveText("Ready for review");
  await expect(button(page, "Accept")).toBeHidden();
  await page.keyboard.press("Alt+p");
  await expect(task.status).toHaveText("Submitted");

  const lines = [
    "Too curt.",
    "Capitalise it. <script>alert(1)</script> ![](http://127.0.0.1:9/x.png)",
    "End with a newline.",
  ];
  const threads = repo.review("ben", 1, {
    lines: lines.map((body) => ({ path: "greeting.txt", line: 1, body })),
  });
  await expect(page.getByRole("list", { name: "Comments" }).getByText("Answered")).toHaveCount(3);
  expect(await repo.git("show", "lazy/greet:greeting.txt")).toBe("Hello");
  expect(repo.lineComments.slice(3)).toMatchObject(
    threads.map(({ id }) => ({ in_reply_to_id: id, body: expect.stringContaining(`Done for line-${id}.`) })),
  );

  const head = await repo.tip("lazy/greet");
  repo.check(head, "lint", "success");
  repo.check(head, "test", "failure", { log: '\x1b[31mexpected "Welcome"\x1b[0m' });
  await expect(page.getByRole("list", { name: "Checks" }).getByRole("img", { name: "Failed" })).toBeVisible();
  await expect.poll(() => repo.git("show", "lazy/greet:greeting.txt")).toBe("Welcome");
  repo.check(await repo.tip("lazy/greet"), "test", "success");
  await expect(page.getByRole("list", { name: "Checks" }).getByRole("listitem")).toHaveCount(1);
  await saveScreenshots(page, "github-task");

  await repo.merge("ana", 1);
  await expect(task.status).toHaveText("Accepted");
  const shown = JSON.parse((await install.lazy(["show", "greet", "--json"])).stdout);
  expect(shown.turns.map(({ cause }) => cause)).toEqual(["start", "comment", "ci"]);
  expect((await install.lazy(["submit", "greet"])).stderr).toContain("has been accepted");

  await page.goto(`${install.url}/default/shop/settings/forge`);
  const deliveries = page.getByRole("region", { name: "Recent deliveries" });
  await expect(deliveries).toContainText(/pull_request\.closed.*Completed the task.*Passed on to the agent/);
  await saveScreenshots(page, "github-settings");

  const issue = repo.openIssue("stranger", "Totals are off", "By a cent.", ["ready"]);
  await page.goto(`${install.url}/default/shop/import`);
  await page.getByRole("radio", { name: "Issues" }).click();
  await field(page, "Label").selectOption("ready");
  await expect(page.getByRole("checkbox", { name: "Totals are off" })).toBeChecked();
  await saveScreenshots(page, "github-import");
  await page.getByRole("button", { name: "Import 1 task" }).click();
  await page.getByRole("link", { name: "Totals are off" }).click();
  const { html_url } = repo.issues[0];
  await expect(page.getByRole("link", { name: `#${issue}`, exact: true })).toHaveAttribute("href", html_url);
  expect((await install.lazy(["show", "totals-are-off"])).stdout).toContain(html_url);
  expect([github.faults, errors]).toEqual([[], []]);
});
