import type { Tool } from "../tools/tool";

/** What a turn has beyond the system's programs. It may change between turns, so it is no part of the system prompt. */
export function toolsPrompt(tools: Tool[], folders: string[]): string[] {
  const listed = tools.map(({ name, version, source }) => `${name} ${version} (${source})`).join(", ");
  return [
    ...(tools.length ? [`The project's tools are installed, read-only, and first on PATH: ${listed}.`] : []),
    ...(folders.length ? [`You can also read these folders of the host: ${folders.join(", ")}.`] : []),
  ];
}
