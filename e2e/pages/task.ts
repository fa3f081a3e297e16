import { expect, type Page } from "@playwright/test";
import { button } from "./app";

export function taskPage(page: Page) {
  const status = page.getByRole("status", { name: "Status" });
  return {
    status,
    feedback: page.getByRole("textbox", { name: "Feedback" }),
    turn: (sequence: number) => page.getByRole("region", { name: `Turn ${sequence}`, exact: true }),
    file: (path: string) => page.getByRole("region", { name: path, exact: true }),
    /** The number of a line on the new side of a unified diff. */
    line: (path: string, line: number) =>
      page.getByRole("region", { name: path, exact: true }).locator(`[data-line-new-num="${line}"]`),
    async open(tab: "Overview" | "Turns" | "Changes" | "Commits" | "Subtasks" | "Journal") {
      const link = page.getByRole("navigation", { name: "Task" }).getByRole("link", { name: tab });
      await link.click();
      await expect(link).toHaveAttribute("aria-current", "page");
    },
    async accept() {
      await button(page, "Accept").click();
      await button(page, "Accept and land").click();
      await expect(status).toHaveText("Accepted");
    },
  };
}
