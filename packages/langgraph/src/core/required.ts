import Module from "node:module";
import { intercept } from "./wrap.ts";

/** Calls `patch` with the exports of each CommonJS file that matches, as soon as it has run. Paths use `/`. */
export function onRequired(pattern: RegExp, patch: (exports: unknown, file: string) => void): void {
  intercept<Module>(Module.prototype, "_compile", function (compile, source, file, ...rest) {
    const result = compile.call(this, source, file, ...rest);
    const path = String(file).replaceAll("\\", "/");
    if (pattern.test(path)) patch(this.exports, path);
    return result;
  });
}
