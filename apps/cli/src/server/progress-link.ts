import type { AppRouter } from "@lazy/api/router";
import type { TRPCLink } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import { showProgress } from "../output/progress";

const DOING: Record<string, string> = {
  "logins.finish": "Waiting for your approval",
  "previews.open": "Starting the services",
  "projects.create": "Reading the origin",
  "settings.suggest": "Reading the repository",
  "tasks.awaitAccept": "Landing",
  "tasks.awaitAccepts": "Landing",
  "tasks.awaitTurn": "The agent is at work",
  "tasks.stop": "Stopping",
  "tasks.sync": "Merging",
  "tasks.wait": "Waiting for the turns to end",
};

/** Shows a spinner during any slow call. */
export const progressLink: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) =>
    op.type === "subscription" || op.context.quiet
      ? next(op)
      : observable((observer) => {
          const done = showProgress(DOING[op.path] ?? "Waiting for Lazy");
          const call = next(op).subscribe(observer);
          return () => {
            done();
            call.unsubscribe();
          };
        });
