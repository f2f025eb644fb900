// LangGraph's checkpointers and stores for Postgres, Redis, MongoDB and SQLite. Each run is given a pair in memory in
// their place, so setting one up needs no server, and is no effect.
import { onLibrary } from "../../core/libraries.ts";
import { withScope } from "../../core/scope.ts";
import { type Class, intercept } from "../../core/wrap.ts";
import { withNoServer } from "./operation.ts";

const patched = new WeakSet<object>();

function quietly(work: () => unknown): unknown {
  return withNoServer.run(true, () => withScope({ inEffect: true }, work));
}

function patchClass(target: Class): void {
  patched.add(target);
  const isSqlite = target.name.startsWith("Sqlite");
  for (const name of Object.getOwnPropertyNames(target).filter((key) => /^from[A-Z]/.test(key))) {
    intercept(target, name, function (make, address, ...rest) {
      // The file would be made on the user's disk.
      return quietly(() => make.call(this, isSqlite ? ":memory:" : address, ...rest));
    });
  }
  for (const name of ["setup", "start", "ensureIndexes"]) {
    intercept(target.prototype, name, function (setUp, ...args) {
      // SQLite's is what prepares the statements that its other methods use. MongoDB's gives a list of errors.
      if (isSqlite) return quietly(() => setUp.apply(this, args));
      return Promise.resolve(target.name === "MongoDBSaver" ? [] : undefined);
    });
  }
}

export function interceptPersistence(): void {
  onLibrary("persistence", (classes) => {
    for (const [name, target] of Object.entries(classes) as [string, Class | undefined][])
      if (target?.prototype && !patched.has(target) && !/^(Base|(In)?Memory)/.test(name)) patchClass(target);
    return undefined;
  });
}
