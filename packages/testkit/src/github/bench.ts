import { enterWithGithub } from "@lazy/engine/features/github/sign-in";
import { runJob } from "@lazy/engine/jobs/run-job";
import { committing, engineBench, type Work } from "../engine-bench";
import { personsClone } from "../persons-clone";
import { commandAgent, type Files } from "../repositories";
import { startTestServer } from "../test-server";
import { createApp, linkInstallations } from "./connect";
import { type Delivery, deliver, startGithub } from "./stand-in";

const POLL_MS = 60_000;

/**
 * A server with the App on a stand-in. The test is its runner, its control worker and its clock, so it knows
 * when all is done. `ana` is linked to the operator; `ben` may push too, but is no member.
 */
export async function startGithubBench() {
  const server = await startTestServer({
    control: false,
    env: { LAZY_FORGE_POLL_MS: String(POLL_MS), LAZY_LEASE_MS: "3600000" },
  });
  const { engine, api } = server;
  const bench = await engineBench(server);
  const github = await startGithub(server.scratch);
  await createApp(api, github);
  await enterWithGithub(engine, bench.person.userId, { id: String(github.user("ana").id), login: "ana" });

  // Real time does not count, or a slow machine would use up a wait.
  // Each reading ticks, so that writes stay in order.
  let time = Date.now();
  engine.now = () => new Date(++time);
  const sent: Delivery[] = [];
  github.post = (delivery) => void sent.push(delivery);
  let count = 0;

  /** Delivers what GitHub has sent and does each job that is due, until neither is left. */
  async function settle(): Promise<void> {
    for (;;) {
      for (const delivery of self.onTheWay(sent.splice(0))) await (await deliver(delivery)).text();
      const where = { job: { not: "run.notify" }, dueAt: { lte: engine.now() } };
      const due = await engine.db.outbox.findMany({ where, orderBy: { dueAt: "asc" } });
      if (!due.length && !sent.length) return;
      for (const { job, id, tries } of due) await runJob(engine, { name: job, outboxId: id, tries });
    }
  }

  async function pass(seconds: number): Promise<void> {
    await settle();
    time += 1000 * seconds;
    await settle();
  }

  /** Does the jobs that a call waits for. */
  async function through<T>(call: Promise<T>): Promise<T> {
    let isDone = false;
    const result = call.finally(() => {
      isDone = true;
    });
    result.catch(() => {});
    while (!isDone) await pass(0.05);
    return result;
  }

  async function addProject(files: Files = {}, settings = "") {
    const name = `shop-${++count}`;
    const all = { "README.md": "# Shop\n", "lazy.toml": commandAgent("true") + settings, ...files };
    const repo = await github.addRepository(`acme/${name}`, all, ["ana", "ben"]);
    await linkInstallations(api, github, "default", "ana");
    const project = `default/${name}`;
    await api.projects.create.mutate({ project, repository: `acme/${name}` });
    return { repo, project };
  }

  const self = {
    server,
    github,
    bench,
    settle,
    pass,
    through,
    addProject,
    /** Lets a test drop, repeat or reorder deliveries. */
    onTheWay: (deliveries: Delivery[]) => deliveries,
    poll: () => pass(POLL_MS / 1000),

    /** A task with one commit and an open pull request, number 1. */
    async submitted(settings = "", prepare = async (_made) => {}) {
      const { repo, project } = await addProject({}, settings);
      await prepare({ repo, project });
      const name = await bench.start(project, committing({ "work.txt": "one\n" }), { code: "work" });
      await through(api.tasks.submit.mutate(name));
      await settle();
      return { repo, project, name, show: () => api.tasks.show.query(name) };
    },

    /** A project in which `ben` has pushed one commit to `topic`, and by default opened pull request 1. */
    async begun({ files = { "topic.txt": "one\n" }, settings = "", opens = true } = {}) {
      const { repo, project } = await addProject({}, settings);
      const clone = await personsClone(server.scratch, repo.bare, "topic");
      const first = await clone.commit(files, "Begin the topic");
      await clone.push();
      const open = (more = {}) =>
        repo.openPull("ben", {
          head: "topic",
          base: "main",
          title: "Add a topic",
          body: "My words.",
          ...more,
        });
      if (opens) await open();
      const name = { project, task: "work" };
      return {
        ...{ repo, project, name, clone, first, open },
        show: () => api.tasks.show.query(name),
        async adopt(more = {}) {
          const task = await api.tasks.adopt.mutate({ project, source: "topic", code: "work", ...more });
          await settle();
          return task;
        },
        async push(...flags: string[]) {
          await clone.push(...flags);
          await repo.notePush();
          await settle();
        },
      };
    },

    /** Does the turn that is queued, and all that follows from it. Gives its prompt. */
    async turn(work: Work = async () => {}): Promise<string> {
      const prompt = await bench.turn(work);
      await settle();
      return prompt;
    },

    /** The requests of a poll at which nothing has changed, that count against the rate limit. */
    async paidWhenIdle() {
      await self.poll();
      await self.poll();
      github.requests.length = 0;
      await self.poll();
      return github.requests.filter(
        ({ status, route }) => status !== 304 && !route.endsWith("access_tokens"),
      );
    },

    /** So that the next test meets no run, poll or fault of this one. */
    async reset(): Promise<void> {
      Object.assign(self, { onTheWay: (deliveries: Delivery[]) => deliveries });
      github.interfere = null;
      sent.length = 0;
      await engine.db.outbox.deleteMany();
      await engine.db.run.updateMany({ data: { state: "ended" } });
      await engine.db.forgeLink.updateMany({ data: { pausedUntil: null } });
      time = Date.now();
    },

    close: () => server.close().then(github.close),
  };
  return self;
}
