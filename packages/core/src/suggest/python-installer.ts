import { keysOf, valueAt } from "../settings/tables";
import type { Stages } from "./folder";

/** How one of Python's package managers sets a folder up. `python` is the command that then runs Python. */
export type Installer = Stages & { tools: string[]; from: string; python: string };

export const namesPytest = (value: unknown): boolean => /(^|["\n])pytest\b/.test(JSON.stringify(value) ?? "");

/** The first dependency group or extra that includes pytest. */
export const withPytest = (groups: unknown): string | undefined =>
  keysOf(groups).find((name) => namesPytest(valueAt(groups, [name])));
