import { createHash } from "node:crypto";
import { now, Refusal } from "./host";

const TOUCH_MS = 60_000;
const QUICK_ACTION = /^\/(merge|close|approve|label|assign|draft|lock)(?: .*)?$\n?/gim;
const DRAFT = /^\s*(\[draft\]|\(draft\)|draft:)/i;

/** Issues, merge requests and their notes. */
export function hostIssuables(project) {
  const { host, json } = project;
  const kindOf = (parent) => (parent.source_branch ? "merge_request" : "issue");

  function changed(parent, action: string) {
    parent.updated_at = now();
    const event = parent.source_branch ? "Merge Request Hook" : "Issue Hook";
    project.emit(event, {
      object_kind: kindOf(parent),
      object_attributes: { id: parent.id, iid: parent.iid, action },
    });
  }

  function noted(parent, note, action: string) {
    if (Date.now() - Date.parse(parent.updated_at) > TOUCH_MS) parent.updated_at = now();
    if (note.system || note.internal || parent.confidential) return;
    const about = { [kindOf(parent)]: { id: parent.id, iid: parent.iid } };
    project.emit("Note Hook", { object_kind: "note", object_attributes: { id: note.id, action }, ...about });
  }

  /** Runs the quick actions in a text, and gives what GitLab stores of it. */
  async function interpret(username: string, parent, text: string): Promise<string> {
    const plain = text.replaceAll("\r", "");
    for (const [, word] of plain.matchAll(QUICK_ACTION)) {
      const action = word.toLowerCase();
      self.quickActions.push(`${username} /${action}`);
      if (action === "close") self.close(username, parent);
      if (action === "merge" && parent.source_branch) await project.merge(username, parent);
    }
    return plain.replace(QUICK_ACTION, "").trimEnd();
  }

  async function open(username: string, rows, page: string, { description = "", ...fields }) {
    const iid = rows.length + 1;
    const row = {
      ...{ id: host.nextId(), iid, web_url: `${json.web_url}/-/${page}/${iid}`, author: host.user(username) },
      ...{ state: "opened", description: null, created_at: now(), updated_at: now(), notes: [], ...fields },
    };
    rows.push(row);
    row.description = (await interpret(username, row, description)) || null;
    changed(row, "open");
    return row;
  }

  const self = {
    /** Each one that has run, such as "lazy /merge". */
    quickActions: [] as string[],
    changed,

    openIssue: (username: string, fields) =>
      open(username, project.issues, "issues", { labels: [], confidential: false, ...fields }),

    async openRequest(username: string, { source_branch, target_branch = "main", title, ...fields }) {
      const sha = await project.tip(source_branch);
      if (!sha || title.length > 255) throw new Refusal(400, "The source branch or the title is not valid.");
      if (project.requests.some((one) => one.state === "opened" && one.source_branch === source_branch))
        throw new Refusal(409, "Another open merge request already exists for this source branch");
      return open(username, project.requests, "merge_requests", {
        ...{ source_branch, target_branch, source_project_id: json.id, target_project_id: json.id, sha },
        ...{ title, draft: DRAFT.test(title), squash: ["always", "default_on"].includes(json.squash_option) },
        ...{ merge_user: null, merge_commit_sha: null, squash_commit_sha: null, merge_error: null },
        ...{ merge_when_pipeline_succeeds: false, heads: [sha], ...fields },
      });
    },

    async edit(username: string, parent, { description, state_event, ...fields }) {
      Object.assign(parent, fields);
      if (description !== undefined) parent.description = await interpret(username, parent, description);
      if (state_event === "close") self.close(username, parent);
      else changed(parent, "update");
    },

    close(username: string, parent) {
      parent.state = "closed";
      parent.notes.push(newNote(username, "closed", { system: true }));
      changed(parent, "close");
    },

    /** With `resolved` it begins a thread, and with `discussion` it is a reply there. */
    async addNote(username: string, parent, text: string, fields = {}) {
      const note = newNote(username, await interpret(username, parent, text), fields);
      const first = parent.notes.find(({ discussion }) => discussion === note.discussion);
      if (first) {
        first.resolved ??= false;
        Object.assign(note, { resolved: first.resolved, position: first.position, internal: first.internal });
      }
      note.confidential = note.internal;
      parent.notes.push(note);
      noted(parent, note, "create");
      return note;
    },

    async editNote(parent, note, text: string) {
      Object.assign(note, { body: await interpret(note.author.username, parent, text), updated_at: now() });
      noted(parent, note, "update");
      return note;
    },

    async addDiffNote(username: string, request, { path, line, body }) {
      const refs = await project.diffRefs(request);
      const position = {
        ...refs,
        position_type: "text",
        old_path: path,
        new_path: path,
        old_line: null,
        new_line: line,
      };
      return self.addNote(username, request, body, { position, resolved: false });
    },
  };

  function newNote(username: string, body: string, fields) {
    const id = host.nextId();
    return {
      ...{ id, body, author: host.user(username), created_at: now(), updated_at: now(), awards: [] },
      ...{ system: false, internal: false, confidential: false },
      ...{ discussion: createHash("sha1").update(String(id)).digest("hex"), ...fields },
    };
  }

  return self;
}
