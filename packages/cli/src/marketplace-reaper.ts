// This program runs only after a host has died in a marketplace run. Its argument is the data folder.
import { setTimeout as sleep } from "node:timers/promises";
import { openMarketplace, recoverRuns, SETTLE_MS } from "@trust-boundary/marketplace";

const market = openMarketplace(process.argv[2] ?? "");
await recoverRuns(market);
await sleep(SETTLE_MS);
await recoverRuns(market);
