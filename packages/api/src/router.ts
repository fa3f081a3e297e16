import { router } from "./procedures";
import { account, sessions, tokens } from "./routers/account";
import { changes } from "./routers/changes";
import { checks } from "./routers/checks";
import { clusters } from "./routers/clusters";
import { connectors } from "./routers/connectors";
import { everywhere } from "./routers/everywhere";
import { github } from "./routers/github";
import { imports } from "./routers/imports";
import { install } from "./routers/install";
import { logins } from "./routers/logins";
import { mcpServers } from "./routers/mcp-servers";
import { previews } from "./routers/previews";
import { projects } from "./routers/projects";
import { raised } from "./routers/raised";
import { runs } from "./routers/runs";
import { schedules } from "./routers/schedules";
import { search } from "./routers/search";
import { settings } from "./routers/settings";
import { tasks } from "./routers/tasks";
import { teams } from "./routers/teams";
import { trials } from "./routers/trials";
import { usage } from "./routers/usage";

export const appRouter = router({
  account,
  tokens,
  sessions,
  logins,
  connectors,
  previews,
  teams,
  usage,
  projects,
  settings,
  mcpServers,
  trials,
  schedules,
  tasks,
  imports,
  raised,
  search,
  changes,
  checks,
  clusters,
  everywhere,
  github,
  install,
  runner: runs,
});

export type AppRouter = typeof appRouter;
