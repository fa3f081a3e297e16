import { parse } from "smol-toml";
import { rewriteToml } from "./edit-toml";
import { overlay, type Table } from "./tables";

/** The Configuration with the keys of a proposal that has passed `checkProposal`. Its other keys and its comments stay. */
export function mergeToml(configuration: string, proposal: string): string {
  if (!configuration.trim()) return proposal;
  return rewriteToml(configuration, overlay(parse(configuration), parse(proposal)) as Table);
}
