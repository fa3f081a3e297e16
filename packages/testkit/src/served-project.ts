import { readFileSync } from "node:fs";
import { commandAgent, type Files } from "./repositories";

/** A project with a dev server. Each turn of its agent changes the heading of the page. */
export function servedProject(command = "node server.mjs"): Files {
  const agent = commandAgent(
    "sh",
    "-ec",
    'printf "Shop of turn $LAZY_TURN" > title.txt; git commit -qam Title',
  );
  return {
    "server.mjs": readFileSync(new URL("dev-server.mjs", import.meta.url)),
    "title.txt": "Shop of main",
    "lazy.toml": `${agent}\n[serve]\nservices = { web = 3000, docs = 3001 }\nstart_services_cmd = ${JSON.stringify(command)}\n`,
  };
}
