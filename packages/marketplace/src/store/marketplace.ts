import { MarketplaceFolder } from "./folder.ts";
import { Registry } from "./registry.ts";
import { RunStore } from "./run-store.ts";

export interface Marketplace {
  folder: MarketplaceFolder;
  agents: Registry;
  runs: RunStore;
}

/** `data` is the folder that --data names. Nothing is written until something is added. */
export function openMarketplace(data: string): Marketplace {
  const folder = new MarketplaceFolder(data);
  return { folder, agents: new Registry(folder), runs: new RunStore(folder) };
}
