import { open, rm } from "node:fs/promises";
import type { ErrorBody } from "@lazy/core/errors";
import { fileKey } from "@lazy/core/evidence/files";
import { oneLine } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import { describeSize } from "@lazy/core/text/size";
import { fetchServer } from "@lazy/network/fetch-server";
import type { Command } from "commander";
import { Failure, invalid } from "../failure";
import { examples, TASK_HELP } from "../options";
import type { Target } from "../server/target";
import { openSession } from "../session";

export function download(parent: Command): void {
  parent
    .command("download")
    .description("save one of a task's attachments, or a file that an agent attached")
    .argument("<task>", TASK_HELP)
    .argument("<file>", "its name, as `lazy show` lists it")
    .option("-o, --output <path>", "where to save it (default: its name, in this folder)")
    .addHelpText(
      "after",
      examples("lazy download fix-login page.png", "lazy download fix-login test.log -o /tmp/log"),
    )
    .action(async (code: string, name: string, options: { output?: string }, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.show.query(await session.task(code));
      const { files } = task.evidence;
      // An agent's file comes first. `attachments/NAME` tells an attachment from one of the same name.
      const keyed = [
        ...files.map((file) => ({ file, key: fileKey(file) })),
        ...task.attachments.map((file) => ({ file, key: `attachments/${file.name}` })),
      ];
      const { file } =
        keyed.find(({ key }) => key === name) ?? keyed.find((one) => one.file.name === name) ?? {};
      if (!file) {
        const others = keyed.length ? `It has ${nameSome(keyed.map(({ key }) => key))}.` : "It has none.";
        const message = `${task.code} has no attached file ${oneLine(name)}. ${others}`;
        throw new Failure({ code: "not_found", message });
      }
      const path = options.output ?? file.name;
      await save(session.target, file, path);
      session.answer({ ...file, path }, [`Saved ${oneLine(path)} (${describeSize(file.bytes)}).`]);
    });
}

async function save({ server, token }: Target, { url }: { url: string }, path: string): Promise<void> {
  const output = await open(path, "wx").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EEXIST" ? "exists already" : `cannot be written (${error.code})`;
    throw invalid(`${oneLine(path)} ${cause}. Choose another place with --output.`);
  });
  try {
    // The token goes only to the address that it was given for, which need not be the public one.
    const response = await fetchServer(server + new URL(url).pathname, {
      headers: { authorization: `Bearer ${token}` },
      redirect: "error",
    });
    if (!response.ok) throw new Failure(((await response.json()) as { error: ErrorBody }).error);
    for await (const chunk of response.body ?? []) await output.writeFile(chunk);
  } catch (error) {
    await rm(path);
    if (!(error instanceof TypeError || error instanceof SyntaxError)) throw error;
    throw new Failure({ code: "unreachable", message: "The download was cut off. Try again." });
  } finally {
    await output.close();
  }
}
