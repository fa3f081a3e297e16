import { enterWithGithub } from "@lazy/engine/features/github/sign-in";
import { committing } from "../engine-bench";
import { startDrivenServer } from "../forges/driven-server";
import { personsClone } from "../persons-clone";
import { commandAgent, type Files } from "../repositories";
import { createApp, linkInstallations } from "./connect";
import { type Delivery, deliver, startGithub } from "./stand-in";

/** A driven server with the App on a stand-in. `ana` is linked to the operator; `ben` may push too, but is no member. */
export async function startGithubBench() {
  const sent: Delivery[] = [];
  const driven = await startDrivenServer(async () => {
    const batch = sent.splice(0);
    for (const delivery of self.onTheWay(batch)) await (await deliver(delivery)).text();
    return batch.length;
  });
  const { server, bench, settle, through } = driven;
  const { engine, api } = server;
  const github = await startGithub(server.scratch);
  await createApp(api, github);
  await enterWithGithub(engine, bench.person.userId, { id: String(github.user("ana").id), login: "ana" });
  github.post = (delivery) => void sent.push(delivery);
  let count = 0;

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
    ...driven,
    github,
    addProject,
    /** Lets a test drop, repeat or reorder deliveries. */
    onTheWay: (deliveries: Delivery[]) => deliveries,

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
      await driven.reset();
    },

    close: () => server.close().then(github.close),
  };
  return self;
}
