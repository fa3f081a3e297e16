import { Redis } from "ioredis";

export async function withRedis<T>(rig: { redisUrl: string }, use: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = new Redis(rig.redisUrl);
  return use(redis).finally(() => redis.disconnect());
}
