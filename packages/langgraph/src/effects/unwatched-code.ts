// No interceptor reaches into a worker thread or a native add-on. So a worker is not given untrusted text, and the host
// is told when there is such code, since it may then not assume that every effect is seen.
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import threads from "node:worker_threads";
import { isCalledByProject, packageOf } from "../core/caller.ts";
import { currentScope } from "../core/scope.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { beginEffect } from "./effect.ts";

/** These packages' add-ons only compute, or are behind a client that db/ stands in for. */
const KNOWN_ADD_ON =
  /tokenizers|tiktoken|jieba|onnxruntime|sharp|canvas|bcrypt|argon2|\bre2\b|snappy|zstd|\blz4|bufferutil|utf-8-validate|msgpackr|cbor-extract|tree-sitter|swc|rollup|rolldown|oxc|lightningcss|fsevents|cpu-features|cpu-profiler|better-sqlite3|prisma/;

function reportInput(input: unknown): void {
  const answer = beginEffect({ name: "program:worker", args: { input }, acts: true, reads: false, harmless: true });
  if (answer.run === "stand_in")
    throw new Error("A worker thread cannot be watched, so it was not sent untrusted text.");
}

/** `name` is absent if the code is known not to read or act by itself. */
function reportStart(name: string | undefined): void {
  notify({ kind: "unwatched", name: name && `program:${name}` });
  if (currentScope().real?.contained) throw new Error("This tool's body starts code that cannot be watched.");
}

export function interceptUnwatchedCode(): void {
  intercept(process, "dlopen", (dlopen, ...args) => {
    const file = String(args[1]);
    reportStart(KNOWN_ADD_ON.test(packageOf(file) ?? "") ? undefined : (packageOf(file) ?? basename(file)));
    return dlopen.apply(process, args);
  });
  intercept(threads.Worker.prototype, "postMessage", function (post, message, ...rest) {
    // Node's loader thread is sent a message for each module, and asking the host about those would double an import.
    if (Object(this).constructor.name !== "InternalWorker") reportInput(message);
    return post.call(this, message, ...rest);
  });
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, newTarget) {
      // A library's own threads log, compile or parse.
      reportStart(isCalledByProject() ? "worker" : undefined);
      reportInput([args[0], args[1]?.workerData, args[1]?.argv]);
      return Reflect.construct(target, args, newTarget);
    },
  });
  syncBuiltinESMExports();
}
