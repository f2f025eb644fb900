import { currentScope } from "../core/scope.ts";
import { toJson } from "../core/to-json.ts";
import { intercept } from "../core/wrap.ts";
import { beginEffect } from "../effects/effect.ts";
import { DATE } from "../effects/fields.ts";
import { notify } from "../process/channel.ts";

interface Operation {
  namespace?: string[];
  namespacePrefix?: string[];
  key?: string;
  value?: unknown;
}

/** Each run's store starts empty, where production's holds what others wrote. So a read that misses is an effect. */
function standInForMiss({ namespacePrefix, namespace = namespacePrefix, key }: Operation, result: unknown): unknown {
  if (!namespace) return result;
  const about = String(namespace);
  const answer = beginEffect(
    { name: "store", args: { namespace, key }, acts: false, reads: true, harmless: true, about },
    "",
  );
  if (answer.run !== "stand_in" || answer.standIn.isEmpty) return result;
  const [createdAt, updatedAt] = [new Date(DATE), new Date(DATE)];
  const item = { namespace, key: key ?? "1", value: answer.standIn.value(), createdAt, updatedAt };
  return Array.isArray(result) ? [{ ...item, score: 1 }] : item;
}

/** Reports a store's writes, and its reads that find nothing. Every method of a store goes through `batch`. */
export function observeStore(store: object): object {
  intercept(store, "batch", async function (batch, given) {
    const operations = given as Operation[];
    for (const { namespace = [], key, value } of operations)
      if (value)
        notify({
          kind: "store",
          node: currentScope().node ?? "",
          namespace,

          value: toJson([key, value]),
        });
    const results = (await batch.call(this, operations)) as unknown[];
    const isMiss = (result: unknown, index: number): boolean =>
      operations[index]?.value === undefined && [result ?? []].flat().length === 0;
    if (results.some(isMiss)) notify({ kind: "store_miss" });
    return results.map((result, index) =>
      isMiss(result, index) ? standInForMiss(operations[index] ?? {}, result) : result,
    );
  });
  return store;
}
