import type { ErrorBody } from "@lazy/core/errors";
import type { uploadFile } from "@lazy/engine/features/attachments/upload-file";
import type { inferProcedureOutput } from "@trpc/server";
import type { AppRouter } from "../router";
import type { OperationPath } from "./operations";

type Routers = AppRouter["_def"]["record"];

type AnswerOf<Path> = Path extends `${infer Group extends keyof Routers}.${infer Name}`
  ? inferProcedureOutput<Routers[Group][Name & keyof Routers[Group]]>
  : never;

/** Answers have no schema at run time, so `openapi.test.ts` writes `answers.json` from this type. */
export type Answers = { [Path in OperationPath]: AnswerOf<Path> } & {
  error: ErrorBody;
  upload: Awaited<ReturnType<typeof uploadFile>>;
};
