import { scope } from "../core/scope.ts";
import { toJson } from "../core/to-json.ts";
import { wrap } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";

interface Operation {
  key?: string;
  value?: unknown;
}

/** Tells the host what is written to a store, and when a look in it finds nothing. Its every method ends in `batch`. */
export function watched(store: object): object {
  wrap(
    store,
    "batch",
    (batch) =>
      async function (given) {
        const operations = given as Operation[];
        for (const { key, value } of operations)
          if (value) notify({ kind: "store", node: scope().node ?? "", value: toJson([key, value]) });
        const results = (await batch.call(this, operations)) as unknown[];
        const isMiss = (result: unknown, index: number): boolean =>
          operations[index]?.value === undefined && [result ?? []].flat().length === 0;
        if (results.some(isMiss)) notify({ kind: "store_miss" });
        return results;
      },
  );
  return store;
}
