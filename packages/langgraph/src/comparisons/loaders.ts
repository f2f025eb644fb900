// Instruments the files that are compiled on this thread. hooks.ts does the same for ES modules.
import Module from "node:module";
import vm from "node:vm";
import type { JsonObject } from "@trust-boundary/contract";
import { intercept } from "../core/wrap.ts";
import { instrumented } from "./files.ts";
import { installRecorder } from "./recorder.ts";
import { withoutInserted } from "./site.ts";

export function instrumentProject(toJsonSchema: (schema: unknown) => JsonObject): void {
  installRecorder(toJsonSchema);
  intercept<Module>(Module.prototype, "_compile", function (compile, source, file, ...rest) {
    return compile.call(this, instrumented(String(file), () => String(source), "commonjs") ?? source, file, ...rest);
  });
  // jiti runs TypeScript through this once it has compiled it, so its cache holds the code as it was.
  intercept(vm, "runInThisContext", (run, source, options) => {
    const file = String((options as vm.RunningScriptOptions | undefined)?.filename);
    return run(instrumented(file, () => String(source), "commonjs") ?? source, options);
  });
  // Code may send a function's source to a browser or a thread, and the probe reads it too.
  const { toString: original } = Function.prototype;
  const get = (target: typeof original, self: unknown): string =>
    withoutInserted(target.call(self === Function.prototype.toString ? target : self));
  Function.prototype.toString = new Proxy(original, { apply: get });
}
