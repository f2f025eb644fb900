import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { inputError } from "@trust-boundary/contract";
import {
  type Host,
  openMarketplace,
  openRedisQueue,
  type RedisQueue,
  type RunnerFlags,
  runnerSettingsOf,
  serveQueue,
} from "@trust-boundary/marketplace";
import { accessOf, TOKEN_VARIABLE } from "./access.ts";
import { createApp } from "./app.ts";
import type { ProjectFlags } from "./jobs/protocol.ts";
import { createServices } from "./routes/services.ts";
import { DataFolder } from "./store/data-folder.ts";

export interface DashboardOptions extends ProjectFlags, RunnerFlags {
  host: string;
  /** 0 is any free port. */
  port: number;
  data: string;
  /** The file that a job's process runs. It calls `serveJob`. */
  jobEntry: string;
  /** By default a new one is made. */
  token?: string;
  /** A Redis server, through which workers get the marketplace's runs. */
  queue?: string;
  /** Plays the marketplace's runs where there is no `queue`. */
  marketplaceHost?: Host;
  log?(line: string): void;
}

export interface DashboardServer {
  /** The page's address, with the token. */
  url: string;
  /** Cancels the job and the marketplace run that are under way. */
  close(): Promise<void>;
}

async function listen(server: Server, address: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, address), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw inputError("--port", `${port} on ${address} cannot be used (${code}). Name another, or leave it out.`);
  }
  return `http://${address.includes(":") ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`;
}

export async function serveDashboard(options: DashboardOptions): Promise<DashboardServer> {
  const { cwd, config, graph, port, jobEntry, queue, marketplaceHost, log = () => {} } = options;
  const { address, token, isShared } = accessOf(options.host, options.token);
  const [market, runner] = [openMarketplace(resolve(cwd, options.data)), runnerSettingsOf(options)];
  const data = new DataFolder(resolve(cwd, options.data, "dashboard"));
  const lock = data.claim();
  let redis: RedisQueue | undefined;
  try {
    redis = queue === undefined ? undefined : await openRedisQueue(market, queue);
    const services = await createServices({ cwd, config, graph }, data, jobEntry, { market, runner, redis });
    const app = createApp(services, token, isShared);
    const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    const origin = await listen(server, address, port);
    const stop = new AbortController();
    // With Redis the runs are for the workers, and the dashboard only keeps the queue in order.
    const serving = serveQueue(market, { host: redis ? undefined : marketplaceHost, redis, signal: stop.signal, log });
    return {
      // A token that was given lasts, so it is kept out of logs.
      url: `${origin}/?token=${options.token ? `$${TOKEN_VARIABLE}` : token}`,
      async close(): Promise<void> {
        server.close().closeAllConnections();
        stop.abort();
        await Promise.all([services.jobs.cancel(), serving]);
        await redis?.close();
        lock.release();
      },
    };
  } catch (error) {
    await redis?.close();
    lock.release();
    throw error;
  }
}
