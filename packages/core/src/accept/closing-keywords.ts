// The forms that GitHub, GitLab and Gitea act on by default. Gitea also reopens issues.
const KEYWORD =
  "clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed)?";
const ISSUE = [
  String.raw`[\w./-]{0,200}[#!]\d+`,
  String.raw`G[HL]-\d+`,
  String.raw`\[issue:[\w./-]{1,200}\]`,
  String.raw`https?://\S{1,500}?/(?:issues|pulls?|merge_requests|work_items)/(?:incident/)?\d+`,
].join("|");

/** GitLab takes a list. A tracker's key may be in it, but is no issue by itself: "Fix UTF-8" reads the same. */
const ITEM = String.raw`(?:issues? +)?(?:${ISSUE}|[A-Z]\w{1,20}-\d+)(?: *,)? *(?:and +)?`;

/** Bounded, so that no text takes quadratic time. The last group says that the list goes on. */
const LIST = `((?:${ITEM}){1,30})(${ITEM})?`;
const CLOSING = new RegExp(String.raw`\b(${KEYWORD})(:\s*|\s+|(?=#))(?=${LIST})`, "gi");

function issuesIn(list: string): string[] {
  return (list.match(new RegExp(ISSUE, "gi")) ?? []).map((issue) => issue.replace(/^G[HL]-/i, "#"));
}

/** The issues that a commit with this text would close, as it writes them: `#12`, `owner/repo#3` or a URL. */
export function closedIssues(text: string): string[] {
  const closing = [...text.matchAll(CLOSING)].filter(([keyword]) => !/^reopen/i.test(keyword));
  return [...new Set(closing.flatMap(([, , , list = ""]) => issuesIn(list)))];
}

/** Rewords "Fixes #12" as "Refs #12", unless every issue that the keyword would close is `allowed`. */
export function referOnly(text: string, allowed: string[]): string {
  const mayClose = new Set(allowed);
  return text.replace(
    CLOSING,
    (whole, keyword: string, gap: string, list: string, more: string | undefined, at: number) => {
      if (!more && issuesIn(list).every((issue) => mayClose.has(issue))) return whole;
      // This "fix:" is the type of a conventional commit, which release tools read.
      if (at === 0 && gap.startsWith(":") && keyword === "fix") return "fix: see ";
      return `${/^[A-Z]/.test(keyword) ? "Refs" : "refs"}${gap || " "}`;
    },
  );
}

/** In Markdown a keyword or its issue may also be emphasised, or be a link. */
const MAY_CLOSE = new RegExp(
  String.raw`(?<![a-z])(?:${KEYWORD})(?=[\s:*_~]*(?:issues? +)?(?:${ITEM}|\S{0,200}?(?:[#!]\d|G[HL]-\d|https?:)))`,
  "gi",
);

/** Puts `mark` inside each keyword that a forge could act on. */
export function splitKeywords(markdown: string, mark: string): string {
  return markdown.replace(MAY_CLOSE, (keyword) => keyword.charAt(0) + mark + keyword.slice(1));
}
