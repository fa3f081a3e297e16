import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, createRepository, type Files, git } from "../repositories";
import { hostMergeQueue } from "./merge-queue";

export type User = { id: number; login: string; type: "User" | "Bot" };

export type Host = {
  url: string;
  scratch: string;
  nextId(): number;
  user(login: string): User;
  /** Sends a webhook. */
  emit(repository: HostedRepository, event: string, payload: object): void;
};

export type HostedRepository = Awaited<ReturnType<typeof hostRepository>>;

const now = () => new Date().toISOString().replace(/\.\d+/, "");

/** One repository of the stand-in, with what people and machines do to it. Its rows have GitHub's own shapes. */
export async function hostRepository(host: Host, full_name: string, files: Files) {
  const { nextId, user } = host;
  const [owner, name] = full_name.split("/");
  const html_url = `${host.url}/${full_name}`;
  const work = await createRepository(host.scratch, files);
  const bare = await mkdtemp(join(host.scratch, "hosted-"));
  await git(bare, "clone", "-q", "--bare", work, ".");
  const emit = (event: string, payload) => {
    // Whatever happens on a pull request, a review included, counts as a change to it.
    const pull = pullOf((payload.pull_request ?? payload.issue)?.number);
    if (pull) pull.updated_at = now();
    host.emit(self, event, payload);
  };
  const written = (login: string, body: string, anchor: string) => {
    const id = nextId();
    return {
      id,
      user: user(login),
      body,
      html_url: `${html_url}/${anchor}${id}`,
      created_at: now(),
      updated_at: now(),
    };
  };
  const pullOf = (number: number) => self.pulls.find((pull) => pull.number === number);
  const aboutIssue = (number: number) => ({
    issue: { id: number, number, ...(pullOf(number) && { pull_request: {} }) },
  });
  const tip = (branch: string) => git(bare, "rev-parse", `refs/heads/${branch}`);

  let readUpTo = await tip("main");
  /** As GitHub does: by the keywords in commits that reach the default branch, and in a body merged there. */
  async function closeIssues(body = "") {
    if (self.issues.length === 0) return;
    const from = readUpTo;
    readUpTo = await tip("main");
    const text = `${body}\n${await git(bare, "log", "--format=%B", `${from}..${readUpTo}`)}`;
    for (const [, number] of text.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi)) {
      const issue = self.issues.find((one) => one.number === Number(number) && one.state === "open");
      if (issue) issue.state = "closed";
    }
  }

  const self = {
    json: { id: nextId(), name, full_name, owner: user(owner), html_url, clone_url: `${html_url}.git` },
    bare,
    installation: null as number | null,
    /** Where its own webhook goes, if it has one. */
    hook: null as { url: string; secret: string } | null,
    writers: new Set<string>(),
    readers: new Set<string>(),
    /** A protected branch, with the checks that it requires. */
    protection: new Map<string, string[]>(),
    /** A branch's rulesets: the parameters of each rule, by its type. */
    rules: new Map<string, Record<string, object>>(),
    queue: hostMergeQueue(() => self, emit),
    /** A push is refused before its files are read, so a test names the workflow that it changes. */
    nextPushChanges: null as string | null,
    /** The first comments of the threads that are resolved. */
    resolved: new Set<number>(),
    pulls: [],
    issues: [],
    comments: [],
    lineComments: [],
    reviews: [],
    checkRuns: [],
    statuses: [],
    /** The ids of the comments that have a reaction. */
    reactions: new Set<number>(),
    tip,
    git: (...args: string[]) => git(bare, ...args),

    async push(branch: string, changed: Files): Promise<string> {
      await git(
        work,
        "fetch",
        "-q",
        bare,
        await tip(branch).then(
          () => branch,
          () => "main",
        ),
      );
      await git(work, "checkout", "-q", "--detach", "FETCH_HEAD");
      const commit = await commitFiles(work, changed, "A person's commit");
      await git(work, "push", "-q", bare, `HEAD:refs/heads/${branch}`);
      await self.notePush();
      return commit;
    },

    async notePush() {
      await closeIssues();
      for (const pull of self.pulls.filter(({ state }) => state === "open")) {
        const sha = await tip(pull.head.ref).catch(() => pull.head.sha);
        if (sha === pull.head.sha) continue;
        pull.head.sha = sha;
        emit("pull_request", { action: "synchronize", pull_request: pull });
      }
    },

    async openPull(login: string, { head, base, title = "By hand", body = "", draft = false, fork = false }) {
      // Awaited before taking a number, or two pull requests that open at once would get the same one.
      const [headSha, baseSha] = [await tip(head), await tip(base)];
      const number = self.pulls.length + self.issues.length + 1;
      const pull = {
        ...written(login, body, ""),
        number,
        title,
        draft,
        html_url: `${html_url}/pull/${number}`,
        state: "open",
        merged: false,
        head: {
          ref: head,
          label: `${fork ? login : owner}:${head}`,
          sha: headSha,
          repo: { id: fork ? nextId() : self.json.id },
        },
        base: { ref: base, sha: baseSha, repo: { id: self.json.id } },
      };
      self.pulls.push(pull);
      emit("pull_request", { action: "opened", pull_request: pull });
      return pull;
    },

    /** The tree of its merge, or null if it conflicts. */
    mergeTree: (pull) =>
      git(bare, "merge-tree", "--write-tree", `refs/heads/${pull.base.ref}`, pull.head.sha).catch(() => null),

    /** What GitHub's button and its queue may write by themselves: the title, the body and each commit's message. */
    async ownMessage(number: number): Promise<string> {
      const { title, body, base, head } = pullOf(number);
      const commits = await git(bare, "log", "--format=* %B", `refs/heads/${base.ref}..${head.sha}`);
      return `${title} (#${number})\n\n${body}\n\n${commits}`;
    },

    async merge(
      login: string,
      number: number,
      message = "Merged on GitHub",
      method = "squash",
    ): Promise<string> {
      const pull = pullOf(number);
      const sha = await git(
        bare,
        "commit-tree",
        await self.mergeTree(pull),
        "-p",
        await tip(pull.base.ref),
        ...(method === "merge" ? ["-p", pull.head.sha] : []),
        "-m",
        message,
      );
      await git(bare, "update-ref", `refs/heads/${pull.base.ref}`, sha);
      Object.assign(pull, { merged: true, merged_by: user(login), merge_commit_sha: sha });
      await closeIssues(pull.base.ref === "main" ? pull.body : "");
      self.close(number);
      return sha;
    },

    close(number: number) {
      emit("pull_request", {
        action: "closed",
        pull_request: Object.assign(pullOf(number), { state: "closed" }),
      });
    },

    openIssue(login: string, title: string, body: string, labels: string[] = []): number {
      const number = self.pulls.length + self.issues.length + 1;
      const issue = {
        ...written(login, body, ""),
        number,
        title,
        labels,
        state: "open",
        html_url: `${html_url}/issues/${number}`,
      };
      self.issues.push(issue);
      emit("issues", { action: "opened", issue });
      return number;
    },

    comment(login: string, number: number, body: string) {
      const anchor = `${pullOf(number) ? "pull" : "issues"}/${number}#issuecomment-`;
      const comment = { ...written(login, body, anchor), number };
      self.comments.push(comment);
      emit("issue_comment", { action: "created", ...aboutIssue(number), comment });
      return comment;
    },

    editComment(id: number, body: string) {
      const comment = Object.assign(
        self.comments.find((one) => one.id === id),
        { body, updated_at: now() },
      );
      emit("issue_comment", { action: "edited", ...aboutIssue(comment.number), comment });
      return comment;
    },

    lineComment(login: string, number: number, { body, ...place }, isPending = false) {
      const comment = {
        ...written(login, body, `pull/${number}#discussion_r`),
        number,
        diff_hunk: "@@ -0,0 +1 @@\n+the line",
        ...place,
      };
      self.lineComments.push(comment);
      if (!isPending)
        emit("pull_request_review_comment", { action: "created", pull_request: pullOf(number), comment });
      return comment;
    },

    review(login: string, number: number, { state = "COMMENTED", body = "", lines = [] }) {
      const isPending = state === "PENDING";
      const review = {
        ...written(login, body, `pull/${number}#review-`),
        number,
        state,
        ...(!isPending && { submitted_at: now() }),
      };
      self.reviews.push(review);
      const asSent = { ...review, state: state.toLowerCase(), body: body || null };
      if (!isPending)
        emit("pull_request_review", { action: "submitted", pull_request: pullOf(number), review: asSent });
      return lines.map((line) =>
        self.lineComment(login, number, { ...line, pull_request_review_id: review.id }, isPending),
      );
    },

    /** A job of Actions. With no conclusion it is still running. */
    check(
      head_sha: string,
      checkName: string,
      conclusion: string | null,
      { log = "", annotations = [] } = {},
    ) {
      const status = conclusion ? "completed" : "in_progress";
      const app = { slug: "github-actions", owner: user("github") };
      const check_run = {
        id: nextId(),
        head_sha,
        name: checkName,
        status,
        conclusion,
        app,
        html_url: `${html_url}/runs`,
        pull_requests: [],
      };
      self.checkRuns = self.checkRuns.filter((run) => run.head_sha !== head_sha || run.name !== checkName);
      self.checkRuns.push({ ...check_run, log, annotations });
      emit("check_run", { action: conclusion ? "completed" : "created", check_run });
    },

    status(sha: string, fields: { context: string; state: string; description?: string }) {
      const status = { id: nextId(), sha, ...fields };
      self.statuses.unshift(status);
      emit("status", status);
      return status;
    },
  };
  return self;
}
