import { openMarketplace, openRedisQueue, serveQueue } from "@trust-boundary/marketplace";
import { printLine } from "../core/output.ts";
import { marketplaceHost } from "./host.ts";

export async function serveAgents(
  { data, queue }: { data: string; queue?: string },
  stopSignal: () => AbortSignal,
): Promise<void> {
  const market = openMarketplace(data);
  const redis = queue === undefined ? undefined : await openRedisQueue(market, queue);
  const signal = stopSignal();
  printLine(`Waiting for runs in ${market.folder.data}`);
  await serveQueue(market, { host: marketplaceHost(), redis, signal, log: printLine }).finally(() => redis?.close());
}
