import { openForge } from "@lazy/engine/connections/open-forge";
import { vi } from "vitest";
import { committing } from "../engine-bench";
import { commandAgent, type Files } from "../repositories";
import { TEST_FORGES } from "./all";
import { startDrivenServer } from "./driven-server";
import type { Delivery, TestForge } from "./test-forge";

export const deliver = ({ url, headers, body }: Delivery): Promise<Response> =>
  fetch(url, { method: "POST", headers, body });

export type ForgeBench = Awaited<ReturnType<typeof startForgeBench>>;

/** A driven server beside a forge. Projects connect with a token of `lazy`'s, and the operator is `ana` there. */
export async function startForgeBench(kind: string) {
  const sent: Delivery[] = [];
  const driven = await startDrivenServer(async () => {
    const batch = sent.splice(0);
    for (const delivery of self.onTheWay(batch)) await (await deliver(delivery)).text();
    return batch.length;
  });
  const { server, bench, through, pass } = driven;
  const { api, engine } = server;
  const forge: TestForge = await TEST_FORGES[kind](server.scratch);
  forge.post = (delivery) => void sent.push(delivery);
  const token = await forge.tokenFor("lazy");
  let count = 0;

  /** A project of a new repository, not yet connected. */
  async function addProject(settings = "", files: Files = {}) {
    const repo = await forge.addRepository({
      "README.md": "# Shop\n",
      "lazy.toml": commandAgent("true") + settings,
      ...files,
    });
    const project = `default/shop-${++count}`;
    await api.projects.create.mutate({ project, origin: repo.cloneUrl, token });
    return { repo, project };
  }

  async function connected(settings = "", files: Files = {}) {
    const { repo, project } = await addProject(settings, files);
    const {
      connection,
      webhook,
      webhook_secret: secret,
    } = await api.github.connect.mutate({ project, forge: kind, token });
    await repo.addWebhook({ url: webhook.url, secret });
    if (!connection.your_login)
      await api.account.linkLogin.mutate({ api_url: connection.api_url, token: await forge.tokenFor("ana") });
    const name = { project, task: "work" };
    return {
      ...{ repo, project, name, secret, words: connection.words },
      show: (task = "work") => api.tasks.show.query({ project, task }),
      connection: () => api.github.connection.query({ project }),
      /** The forge as the engine sees it. */
      open: async () =>
        openForge(
          engine,
          await engine.db.forgeLink.findFirst({ where: { project: { slug: project.split("/")[1] } } }),
        ),
    };
  }

  const self = {
    ...driven,
    forge,
    token,
    addProject,
    connected,
    /** Lets a test drop, repeat or change deliveries. */
    onTheWay: (deliveries: Delivery[]) => deliveries,

    /** Lets the forge and Lazy act on all that has happened, and lets a burst of comments end. No poll is due by then. */
    async react(): Promise<void> {
      await forge.idle();
      await pass(6);
    },

    /** For what a real forge does in its own time, such as noticing a push. */
    until: (check: () => Promise<unknown>) =>
      vi.waitFor(() => pass(1).then(check), { timeout: 60_000, interval: 200 }),

    /** A task with one commit and an open pull request. */
    async submitted(settings = "") {
      const place = await connected(settings);
      await bench.start(place.project, committing({ "work.txt": "one\ntwo\n" }), { code: "work" });
      const { number } = (await through(api.tasks.submit.mutate(place.name))).pull_request;
      await self.react();
      return { ...place, number, pull: { pull: number } };
    },

    async reset(): Promise<void> {
      forge.interfere = null;
      await forge.idle();
      sent.length = 0;
      self.onTheWay = (deliveries) => deliveries;
      await driven.reset();
    },

    close: () => forge.close().then(server.close),
  };
  return self;
}
