import { Readable } from "node:stream";
import { intercept } from "../../core/wrap.ts";

type Transform = (document: unknown) => unknown;

/**
 * Has a cursor serve the documents that `load` gives when it is first read. `load` is handed the cursor's own way of
 * fetching them all. What a cursor is asked for can change until then, by `filter`, `limit` or `addStage`.
 */
export function serveCursor(cursor: object, load: (fetchAll: () => Promise<unknown[]>) => Promise<unknown[]>): void {
  const toArray = Reflect.get(cursor, "toArray");
  const transforms: Transform[] = [];
  let loaded: Promise<unknown[]> | undefined;
  let isFetching = false;
  const fetchAll = (): Promise<unknown[]> => {
    isFetching = true;
    return toArray.call(cursor).finally(() => {
      isFetching = false;
    });
  };
  const left = (): Promise<unknown[]> => {
    loaded ??= load(fetchAll).then((all) =>
      transforms.reduce((documents, map) => documents.map((one) => map(one)), all),
    );
    return loaded;
  };
  const next = async (): Promise<unknown> => (await left()).shift() ?? null;
  async function* each(): AsyncGenerator<unknown> {
    while ((await left()).length > 0) yield next();
  }
  const methods = {
    next,
    tryNext: next,
    hasNext: async () => (await left()).length > 0,
    toArray: async () => (await left()).splice(0),
    stream: () => Readable.from(each()),
    [Symbol.asyncIterator]: each,
  };
  for (const name of Reflect.ownKeys(methods)) {
    // The driver's own `toArray` is built on the other methods.
    intercept(cursor, name as string, (original, ...args) =>
      isFetching ? original.apply(cursor, args) : Reflect.get(methods, name)(),
    );
  }
  intercept(cursor, "map", (_, transform) => {
    transforms.push(transform as Transform);
    return cursor;
  });
}
