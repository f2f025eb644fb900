import { ARGS, refund, stepByVariant } from "./parts.ts";

const never = () => new Promise(() => {});
let runsHere = 0;

export const graph = stepByVariant({
  exit: () => process.exit(0),
  hang: never,
  spin: () => {
    for (;;);
  },
  uncaught: () => {
    setImmediate(() => {
      throw new Error("Nobody caught this.");
    });
    return never();
  },
  "unhandled-late": () => void Promise.reject(new Error("Nobody awaited this.")),
  "act-then-throw": async () => {
    await refund.invoke(ARGS);
    throw new Error("Too late.");
  },
  "act-then-exit": () => refund.invoke(ARGS).then(() => process.exit(0)),
  "act-then-spin": async () => {
    await refund.invoke(ARGS);
    for (;;);
  },
  healthy: () => {},
  memory: async ({ messages }, { store, configurable }) => {
    const remembered = await store.search(["notes"]);
    await store.put(["notes"], configurable.thread_id, { seen: true });
    await refund.invoke(ARGS);
    const seen = { thread: configurable.thread_id, messages: messages.length, notes: remembered.length };
    return JSON.stringify({ ...seen, runsHere: ++runsHere });
  },
});
