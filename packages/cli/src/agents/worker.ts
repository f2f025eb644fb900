import { escapeForTerminal } from "@trust-boundary/contract";
import { openMarketplace, openRedisQueue, serveQueue } from "@trust-boundary/marketplace";
import { marketplaceHost } from "./host.ts";

function log(line: string): void {
  process.stdout.write(`${escapeForTerminal(line)}\n`);
}

export async function serveAgents(
  { data, queue }: { data: string; queue?: string },
  stopSignal: () => AbortSignal,
): Promise<void> {
  const market = openMarketplace(data);
  const redis = queue === undefined ? undefined : await openRedisQueue(market, queue);
  const signal = stopSignal();
  log(`Waiting for runs in ${market.folder.data}`);
  await serveQueue(market, { host: marketplaceHost(), redis, signal, log }).finally(() => redis?.close());
}
