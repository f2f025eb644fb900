import { interceptIoredis } from "./ioredis.ts";
import { interceptMongodb } from "./mongodb.ts";
import { interceptMysql2 } from "./mysql2.ts";
import { interceptPersistence } from "./persistence.ts";
import { interceptPg } from "./pg.ts";
import { interceptPostgres } from "./postgres.ts";
import { interceptPrisma } from "./prisma.ts";
import { interceptRedis } from "./redis.ts";
import { interceptSqlite } from "./sqlite.ts";

/** Each waits for its driver to be loaded, so none of the drivers has to be installed. */
const INTERCEPTORS: (() => void)[] = [
  interceptPg,
  interceptPostgres,
  interceptMysql2,
  interceptMongodb,
  interceptRedis,
  interceptIoredis,
  interceptPrisma,
  interceptSqlite,
  interceptPersistence,
];

export function interceptDatabases(): void {
  for (const install of INTERCEPTORS) install();
}
