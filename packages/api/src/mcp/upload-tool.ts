import { Readable } from "node:stream";
import { LazyError } from "@lazy/core/errors";
import { uploadFile, uploadFileInput } from "@lazy/engine/features/attachments/upload-file";
import { requireCaller } from "@lazy/engine/kernel/access/caller";
import { findProject } from "@lazy/engine/kernel/access/scope";
import { z } from "zod";
import { type Tool, tool } from "./tool";

export const UPLOAD_TOOL: Tool = tool(
  "lazy_upload",
  ["builder"],
  uploadFileInput.partial({ name: true }).extend({
    path: z.string().optional().describe("A file on your machine. Only through the command `lazy mcp`."),
    text: z.string().optional().describe("In place of path: the content, with a name."),
    base64: z.base64().optional().describe("In place of text, for a small binary file."),
  }),
  async ({ engine, caller }, { project, name, path, text, base64 }) => {
    await findProject(engine, caller, project, "steer");
    // `lazy mcp` answers a call with a path itself.
    if (path !== undefined)
      throw new LazyError(
        "invalid",
        "path: the server cannot read your files. Connect through `lazy mcp`, send text or base64, or PUT the file to /api/attachments?project=TEAM/NAME&name=NAME with your token.",
      );
    if (!name || (text === undefined) === (base64 === undefined))
      throw new LazyError("invalid", "Give a path, or else a name with either text or base64.");
    const content = Buffer.from(text ?? base64 ?? "", text === undefined ? "base64" : "utf8");
    const file = { project, name, chunks: Readable.from([content]), bytes: content.length };
    return uploadFile(engine, requireCaller(caller, "person"), file);
  },
  "Upload a file for a task's agent, such as a screenshot or a log. Then put its id in `attachments` of lazy_create, lazy_edit, lazy_unblock or lazy_comment.",
);
