import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** A page that is still loading or fading in may fail for a moment, so only what lasts counts. */
export async function expectAccessible(page: Page, name: string): Promise<void> {
  const serious = async () => {
    const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes: [node] }) => `${id}: ${node.html.slice(0, 150)} ${node.any[0]?.message ?? ""}`);
  };
  await expect.poll(serious, name).toEqual([]);
}
