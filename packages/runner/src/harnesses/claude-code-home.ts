import { posix } from "node:path";
import { WORKSPACE } from "../box";
import { type Guidance, type GuidanceFile, skillLinks } from "./guidance";
import type { HomeFiles } from "./home-files";

/** The CLI loads a rule when the agent first reads a file that matches. An import would be loaded at once. */
function folderRule({ path, text }: GuidanceFile): string {
  const folder = posix.dirname(path).replace(/\/\.claude$/, "");
  // Brackets and the like, as in `app/[id]`, are not to be read as a pattern.
  const pattern = `${folder.replace(/[[\]{}(),*!#\\]/g, "?")}/**`;
  const source = `From ${WORKSPACE}/${path}. Read any file that it names with "@", relative to that folder.`;
  return `---\npaths: [${JSON.stringify(pattern)}]\n---\n${source}\n\n${text}`;
}

/**
 * The CLI reads a repository's CLAUDE.md files and skills only together with its settings, which can run
 * programs. So they are offered as the user's own. If it is trusted, only what the CLI would miss is.
 */
export function claudeHome(guidance: Guidance, isTrusted: boolean): HomeFiles {
  const missed = (files: GuidanceFile[]) =>
    files.filter(({ path }) => !isTrusted || !/^\.claude\/|CLAUDE\.md$/.test(path));
  const rules = missed(guidance.nested).map((file, at) => [
    `.claude/rules/folder-${at}.md`,
    folderRule(file),
  ]);
  return {
    ".claude/settings.json": null,
    ".claude/CLAUDE.md": missed(guidance.root)
      .map(({ path }) => `@${WORKSPACE}/${path}\n`)
      .join(""),
    ".claude/rules": null,
    ...(guidance.hasRules && !isTrusted && { ".claude/rules/own": { linkTo: `${WORKSPACE}/.claude/rules` } }),
    ...Object.fromEntries(rules),
    ...skillLinks(".claude/skills", missed(guidance.skills)),
  };
}
