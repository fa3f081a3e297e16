import { parse, TomlError } from "smol-toml";
import { LazyError } from "../errors";
import { rewriteToml } from "./edit-toml";
import { overlay, type Table } from "./tables";

/** The Configuration with the keys of a proposal set. Its other keys and its comments stay. */
export function mergeToml(configuration: string, proposal: string): string {
  let proposed: Table;
  try {
    proposed = parse(proposal);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new LazyError(
      "invalid",
      `The proposal is not valid TOML at line ${error.line}. Correct that line.`,
    );
  }
  if (!configuration.trim()) return proposal;
  return rewriteToml(configuration, overlay(parse(configuration), proposed) as Table);
}
