import { createTestDatabase } from "@lazy/testkit/test-database";
import { expect, onTestFinished, test } from "vitest";
import { startRedis } from "../redis";
import { readConfig } from "./config";
import { checkServers } from "./preflight";

const check = (env: NodeJS.ProcessEnv) => checkServers(readConfig(env));

test("a database that cannot be used is named with the cause, and without its password", async () => {
  const { url, drop } = await createTestDatabase({ empty: true });
  await check({ DATABASE_URL: url });
  await drop();
  const { message } = await check({ DATABASE_URL: url }).catch((error) => error);
  expect(message).toMatch(/DATABASE_URL cannot be used: .*does not exist.*unset DATABASE_URL/);
  expect(message).not.toContain(new URL(url).password);
});

test("a Redis that refuses the password, or is down, is named with the cause", async () => {
  const { url, stop } = await startRedis();
  onTestFinished(stop);
  await check({ REDIS_URL: url });
  await expect(check({ REDIS_URL: url.replace("//", "//:wrong@") })).rejects.toThrow(/REDIS_URL .*AUTH/);
  await stop();
  await expect(check({ REDIS_URL: url })).rejects.toThrow(/REDIS_URL .*ECONNREFUSED/);
});
