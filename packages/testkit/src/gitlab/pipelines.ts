import { found, Refusal } from "./host";

const isActive = ({ status }) => ["created", "pending", "running"].includes(status);

function resultOf(jobs): string {
  const counted = jobs.filter(({ status }) => status !== "skipped" && status !== "manual");
  if (!counted.length) return "skipped";
  if (counted.some(isActive))
    return counted.every(({ status }) => status === "pending") ? "pending" : "running";
  if (counted.some(({ status, allow_failure }) => status === "failed" && !allow_failure)) return "failed";
  return counted.some(({ status }) => status === "canceled") ? "canceled" : "success";
}

/** Pipelines, with their jobs. A job's `type` is "build", "bridge" or "external". */
export function hostPipelines(project) {
  const { host, json, pipelines } = project;

  function process(pipeline) {
    const status = resultOf(pipeline.jobs);
    if (status === pipeline.status) return;
    pipeline.status = status;
    const { id, sha, ref, iid } = pipeline;
    const merge_request = iid ? { iid } : null;
    project.emit("Pipeline Hook", {
      object_kind: "pipeline",
      object_attributes: { id, sha, ref, status },
      merge_request,
    });
  }

  const self = {
    /** Newest first, without child pipelines. */
    pipelinesOn: (commit: string) =>
      pipelines.filter(({ sha, source }) => sha === commit && source !== "parent_pipeline").reverse(),

    /** Newest first, but those of the merge request itself before those of its branch. */
    pipelinesOf: (request) =>
      [
        ...pipelines.filter(
          ({ ref, sha, source }) =>
            ref === request.source_branch && request.heads.includes(sha) && source !== "parent_pipeline",
        ),
        ...pipelines.filter(({ iid }) => iid === request.iid),
      ].reverse(),

    /** `head` is the commit that a merged results pipeline has merged. */
    headPipeline: (request) =>
      [...(request.promoted ?? []), ...self.pipelinesOf(request)].find(
        ({ sha, head = sha }) => head === request.sha,
      ),

    async branchWith(commit: string): Promise<string> {
      const branches = await project
        .git("branch", "--format=%(refname:short)", "--contains", commit)
        .catch(() => "");
      return found(branches.split("\n")[0], "References for commit Not Found");
    },

    addPipeline(sha: string, ref: string, fields = {}) {
      const id = host.nextId();
      const web_url = `${json.web_url}/-/pipelines/${id}`;
      const pipeline = {
        ...{ id, project_id: json.id, sha, ref, web_url, source: "push", status: "created" },
        ...{ yaml_errors: null, jobs: [], ...fields },
      };
      pipelines.push(pipeline);
      for (const request of project.requests) request.promoted = [];
      return pipeline;
    },

    async addMergedResults(request) {
      const { iid, sha: head, target_branch } = request;
      const parents = ["-p", await project.tip(target_branch), "-p", head];
      const sha = await project.git(
        "commit-tree",
        await project.mergeTree(request),
        ...parents,
        "-m",
        "Merge",
      );
      return self.addPipeline(sha, `refs/merge-requests/${iid}/merge`, {
        source: "merge_request_event",
        iid,
        head,
      });
    },

    /** It retries any job of that name. */
    addJob(pipeline, fields) {
      const id = host.nextId();
      const job = {
        ...{
          id,
          type: "build",
          pipeline_id: pipeline.id,
          web_url: `${json.web_url}/-/jobs/${id}`,
          trace: "",
        },
        ...{ allow_failure: false, description: null, target_url: null, downstream_pipeline: null },
        ...(fields.status === "failed" && { failure_reason: "script_failure" }),
        ...fields,
      };
      pipeline.jobs = [...pipeline.jobs.filter(({ name }) => name !== job.name), job];
      project.inBackground(() => process(pipeline));
      return job;
    },

    /** A commit status is a job in the commit's newest pipeline, or in a new one. */
    async postStatus(username: string, sha: string, { state: status, ref, pipeline_id, ...fields }) {
      if (fields.description?.length > 255 || fields.target_url?.length > 255)
        throw new Refusal(400, "is too long");
      const branch = ref ?? (self.pipelinesOn(sha)[0]?.ref || (await self.branchWith(sha)));
      const fits = (one) => (!ref || one.ref === ref) && (!pipeline_id || one.id === pipeline_id);
      const existing = self.pipelinesOn(sha).find(fits);
      if (pipeline_id) found(existing, "Pipeline for pipeline_id, sha and ref Not Found");
      const pipeline = existing ?? self.addPipeline(sha, branch, { source: "external" });
      const open = pipeline.jobs.find(
        (job) => job.name === fields.name && job.by === username && isActive(job),
      );
      if (open && status === "pending")
        throw new Refusal(400, `Cannot transition status via :enqueue from :${open.status}`);
      // All but the latest versions make it the head pipeline of its branch's merge requests.
      for (const request of project.requests)
        if (request.source_branch === pipeline.ref && request.sha === sha) request.promoted = [pipeline];
      return self.addJob(pipeline, {
        type: "external",
        by: username,
        status,
        ...fields,
        ...(open && { id: open.id }),
      });
    },
  };
  return self;
}
