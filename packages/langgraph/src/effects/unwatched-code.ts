// No interceptor reaches into a worker thread or a native add-on. So a worker is not given untrusted text, and the host
// is told when there is such code, since it may then not assume that every effect is stood in for.
import { syncBuiltinESMExports } from "node:module";
import threads from "node:worker_threads";
import { currentScope } from "../core/scope.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { beginEffect } from "./effect.ts";

function reportInput(input: unknown): void {
  const answer = beginEffect({ name: "program:worker", args: { input }, acts: true, reads: false, harmless: true });
  if (answer.run === "stand_in")
    throw new Error("A worker thread cannot be watched, so it was not sent untrusted text.");
}

function reportStart(): void {
  notify({ kind: "unwatched" });
  if (currentScope().real?.contained) throw new Error("This tool's body starts code that cannot be watched.");
}

export function interceptUnwatchedCode(): void {
  intercept(process, "dlopen", (dlopen, ...args) => {
    reportStart();
    return dlopen.apply(process, args);
  });
  intercept(threads.Worker.prototype, "postMessage", function (post, message, ...rest) {
    reportInput(message);
    return post.call(this, message, ...rest);
  });
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, newTarget) {
      reportStart();
      reportInput([args[0], args[1]?.workerData, args[1]?.argv]);
      return Reflect.construct(target, args, newTarget);
    },
  });
  syncBuiltinESMExports();
}
