import { explainNoPrice } from "@lazy/core/turns/prices";
import { describeAmount, describeShare, explainEstimate } from "@lazy/core/turns/usage";
import type { Command } from "commander";
import { examples } from "../options";
import { table } from "../output/table";
import { openSession } from "../session";

export function usage(parent: Command): void {
  parent
    .command("usage")
    .description("show what the project has spent, by model")
    .option("--team <team>", "all of a team's projects instead")
    .option("--days <days>", "today, and the days before it", "30")
    .addHelpText("after", examples("lazy usage", "lazy usage --team acme --days 7 --json"))
    .action(async (options: { team?: string; days: string }, command: Command) => {
      const session = openSession(command);
      const [team = "", slug] = options.team ? [options.team] : (await session.project()).split("/");
      const view = await session.api.usage.show.query({ team, slug, days: Number(options.days) });
      const { total, by_model } = view;
      const rows = [...by_model, { ...total, name: "Total" }].map((row) => [
        row.name,
        row.tokens.toLocaleString("en-US"),
        row.cache_read_share === null ? "" : describeShare(row.cache_read_share),
        describeAmount(row),
      ]);
      const lines = [
        ...table(["MODEL", "TOKENS", "INPUT FROM CACHE", "COST"], rows),
        ...(total.estimated_requests ? [explainEstimate(total.estimated_requests)] : []),
        ...(total.unpriced_models.length ? [explainNoPrice(total.unpriced_models)] : []),
      ];
      session.answer(view, by_model.length ? lines : ["Nothing was spent in this period."]);
    });
}
