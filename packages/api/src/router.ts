import { router } from "./procedures";
import { account, tokens } from "./routers/account";
import { projects } from "./routers/projects";
import { runs } from "./routers/runs";
import { tasks } from "./routers/tasks";
import { teams } from "./routers/teams";

export const appRouter = router({ account, tokens, teams, projects, tasks, runner: runs });

export type AppRouter = typeof appRouter;
