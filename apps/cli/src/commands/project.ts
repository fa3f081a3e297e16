import type { Command } from "commander";
import { examples } from "../options";
import { projectConnect, projectDisconnect } from "./project-connect";
import { projectCreate } from "./project-create";
import { projectDiscardSnapshots } from "./project-discard-snapshots";
import { projectLinkLogin } from "./project-link-login";
import { projectList } from "./project-list";
import { projectOrigin } from "./project-origin";

export function project(parent: Command): void {
  const command = parent
    .command("project")
    .description(
      "create and list projects, change their origins, connect them to forges, and discard their snapshots",
    )
    .addHelpText("after", examples("lazy project list"));
  for (const define of [
    projectCreate,
    projectList,
    projectOrigin,
    projectConnect,
    projectDisconnect,
    projectLinkLogin,
    projectDiscardSnapshots,
  ])
    define(command);
}
