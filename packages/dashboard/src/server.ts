import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { inputError } from "@trust-boundary/contract";
import { randomToken } from "@trust-boundary/operator/http";
import { createApp } from "./app.ts";
import type { ProjectFlags } from "./jobs/protocol.ts";
import { createServices } from "./routes/services.ts";
import { DataFolder } from "./store/data-folder.ts";

export interface DashboardOptions extends ProjectFlags {
  host: string;
  /** 0 is any free port. */
  port: number;
  data: string;
  /** The file that a job's process runs. It calls `serveJob`. */
  jobEntry: string;
}

export interface DashboardServer {
  /** The page's address, with the token. */
  url: string;
  /** Cancels the job that is running, if one is. */
  close(): Promise<void>;
}

/** The address to bind for each `--host`. The name `localhost` is not looked up, since it could be made to lead anywhere. */
const LOOPBACK = new Map([
  ["127.0.0.1", "127.0.0.1"],
  ["localhost", "127.0.0.1"],
  ["::1", "::1"],
]);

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
  const { cwd, config, graph, host, port, jobEntry } = options;
  const address = LOOPBACK.get(host);
  if (!address) {
    const why = "The dashboard starts your code, and its token travels in the clear";
    throw inputError("--host", `must be 127.0.0.1, localhost or ::1. ${why}. From another machine, use ssh -L.`);
  }
  const data = new DataFolder(resolve(cwd, options.data, "dashboard"));
  const lock = data.claim();
  const services = await createServices({ cwd, config, graph }, data, jobEntry);
  const token = randomToken();
  const server = createServer(getRequestListener(createApp(services, token).fetch, { overrideGlobalObjects: false }));
  const origin = await listen(server, address, port).catch((error: unknown) => {
    lock.release();
    throw error;
  });
  return {
    url: `${origin}/?token=${token}`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await services.jobs.cancel();
      lock.release();
    },
  };
}
