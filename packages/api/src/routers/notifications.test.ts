import { createHmac } from "node:crypto";
import { refusalOf } from "@lazy/testkit/api-client";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { startMailServer, startReceiver } from "@lazy/testkit/receivers";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const [mail, receiver] = await Promise.all([startMailServer(), startReceiver()]);
const server = await startTestServer({
  env: { LAZY_SMTP_URL: mail.url, LAZY_LEASE_MS: "600000", LAZY_ALLOW_PRIVATE_HOSTS: "allowed.test" },
});
afterAll(() => server.close().then(mail.close).then(receiver.close));
const { api, engine } = server;
const allSent = () =>
  expect
    .poll(() => engine.db.outbox.count({ where: { job: { in: ["task.announce", "notification.send"] } } }))
    .toBe(0);

test("a task that needs someone is told once by mail and to the webhook, signed, as text, and through an outage", async () => {
  const { project } = await createProject(server);
  const { secret } = await api.projects.setWebhook.mutate({ project, url: `${receiver.url}/hook` });
  expect(JSON.parse(receiver.posts.pop().body).event).toBe("test");

  receiver.status = 503;
  const { run, name } = await startByHand(server, project, { goal: "Tell <!channel> & all" });
  await run.tools.call("lazy_raise", { title: "Which <https://a.test|one>?", blocking: true });
  while (await run.finish());
  await expect
    .poll(async () => (await api.projects.webhook.query({ project })).problem)
    .toMatch(/status 503/);
  receiver.status = 200;
  await allSent();

  expect(receiver.posts).toHaveLength(1);
  const { headers, body } = receiver.posts.pop();
  const url = `${server.url}/${project}/tasks/${name.task}`;
  expect(JSON.parse(body)).toMatchObject({
    text: `<${url}|${project} ${name.task}> Has a question: Tell &lt;!channel&gt; &amp; all\nWhich &lt;https://a.test|one&gt;?`,
    task: { need: "question", url },
  });
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const signature = createHmac("sha256", Buffer.from(secret.slice(6), "base64"))
    .update(signed)
    .digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
  expect(mail.mailsTo(server.email)).toEqual([
    {
      to: [server.email],
      headers: expect.stringContaining("text/plain"),
      body: expect.stringContaining(url),
    },
  ]);

  await api.tasks.ask.mutate({ ...name, question: "Why?" });
  await (await takeTurn(server)).run.next();
  await allSent();
  expect(receiver.posts, "an answered question is no news").toEqual([]);

  await api.account.edit.mutate({ wants_mail: false });
  await api.tasks.resume.mutate(name);
  for (const { run } = await takeTurn(server); await run.finish(); );
  await allSent();
  expect([receiver.posts.splice(0).length, mail.mailsTo(server.email).length]).toEqual([1, 1]);
});

test("nobody is told of a child that its driver sees to", async () => {
  const { project } = await createProject(server);
  await api.projects.setWebhook.mutate({ project, url: receiver.url });
  const { run: driver } = await startByHand(server, project, { type: "cluster" });
  await driver.tools.call("lazy_create", { code: "child", goal: "A part" });
  await driver.tools.call("lazy_start", { task_id: "child" });
  for (const { run } = await takeTurn(server); await run.finish(); );
  await allSent();
  expect(receiver.posts.splice(0).map(({ body }) => JSON.parse(body).event)).toEqual(["test"]);
});

test("a webhook or a key's endpoint that leads to a private host is refused, after DNS and a redirect too", async () => {
  const { project } = await createProject(server);
  const admin = await server.addMember("default", "admin");
  engine.resolveHost = async () => ["127.0.0.1"];
  const [allowed, inside] = ["allowed.test", "inside.test"].map((host) => `http://${host}:${receiver.port}`);
  const set = (url) => admin.api.projects.setWebhook.mutate({ project, url });
  for (const call of [
    ...[receiver.url, inside, `${allowed}/away?to=${inside}`, `${allowed}/away?to=${receiver.url}`].map(
      (url) => () => set(url),
    ),
    () => admin.api.account.setModelKey.mutate({ key: "key", endpoint: inside }),
    () => admin.api.projects.setModelKey.mutate({ project, key: "key", endpoint: inside }),
  ])
    expect(await refusalOf(call())).toMatchObject({
      code: "forbidden",
      message: expect.stringContaining("private"),
    });
  expect(await refusalOf(set(`file://${server.scratch}`))).toMatchObject({ code: "invalid" });
  expect(receiver.posts).toEqual([]);

  receiver.status = 404;
  expect((await refusalOf(set(allowed))).message).toBe(
    `allowed.test:${receiver.port} answered with status 404. Check the webhook's address.`,
  );
  expect(await api.projects.webhook.query({ project })).toBeNull();
  receiver.status = 200;
  await set(allowed);
  expect(receiver.posts).toHaveLength(1);
});
