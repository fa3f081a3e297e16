import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chooseDriver } from "@lazy/sandbox/choose-driver";
import { makeSandboxFolder, removeSandboxFolder } from "@lazy/sandbox/folders";
import { expect, onTestFinished, test } from "vitest";
import { createBox, WORKSPACE } from "./box";

test("a spared command that hangs is killed all the same", async () => {
  const root = mkdtempSync(join(tmpdir(), "lazy-box-"));
  const source = join(root, "work");
  await makeSandboxFolder(source);
  const box = createBox(() => ({ mounts: [{ source, target: WORKSPACE }] }), chooseDriver());
  onTestFinished(() => box.close().then(() => removeSandboxFolder(root)));
  await box.sandbox();

  const hung = expect(box.spare(() => box.exec(["sleep", "600"]))).rejects.toThrow("SIGKILL");
  await box.killAll();
  await hung;
  expect(await box.exec(["echo", "alive"])).toEqual({ ok: true, output: "alive\n" });
});
