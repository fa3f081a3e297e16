/** For an agent that starts although the project's `install`, `setup`, a service or `pre_turn` failed. */
export function brokenEnvironmentPrompt(problems: string[]): string {
  return `The project's environment is not fully set up, so tools, dependencies or services may be missing. If a change on this branch caused that and you may edit files, repair it first. Otherwise, say in your report what it kept you from checking.

${problems.join("\n\n")}
`;
}
