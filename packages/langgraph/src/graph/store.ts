import { currentScope } from "../core/scope.ts";
import { toJson } from "../core/to-json.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";

interface Operation {
  key?: string;
  value?: unknown;
}

/** Reports a store's writes, and its reads that find nothing. Every method of a store goes through `batch`. */
export function observeStore(store: object): object {
  intercept(store, "batch", async function (batch, given) {
    const operations = given as Operation[];
    for (const { key, value } of operations)
      if (value) notify({ kind: "store", node: currentScope().node ?? "", value: toJson([key, value]) });
    const results = (await batch.call(this, operations)) as unknown[];
    const isMiss = (result: unknown, index: number): boolean =>
      operations[index]?.value === undefined && [result ?? []].flat().length === 0;
    if (results.some(isMiss)) notify({ kind: "store_miss" });
    return results;
  });
  return store;
}
