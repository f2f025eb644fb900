// An agent can hold several copies of `@langchain/core`: two installs, or one install as both ESM and CJS.
import Module, { register } from "node:module";
import { pathToFileURL } from "node:url";
import { type CoreModule, coreModuleAt, FOUNDATIONS, REPORT } from "./modules.ts";
import { type Class, wrap } from "./wrap.ts";

export type Exports = Record<string, unknown>;

export interface CoreCopy {
  root: string;
  format: "esm" | "cjs";
  /** The exports of its modules that have loaded so far. */
  exports: Exports;
}

/** Alters a module as it loads, and returns any exports to put in place of its own. */
export type Patch = (exports: Exports, copy: CoreCopy) => Exports | undefined;

const copies = new Map<string, CoreCopy>();
let patches: Partial<Record<CoreModule, Patch>> = {};

export function classIn<Instance = object>({ exports }: Pick<CoreCopy, "exports">, name: string): Class<Instance> {
  return exports[name] as Class<Instance>;
}

/** The patched copy that an object was built on. */
export function copyBehind(value: object): CoreCopy | undefined {
  return [...copies.values()].find(
    (copy) => copy.exports.Runnable && Object.prototype.isPrototypeOf.call(classIn(copy, "Runnable").prototype, value),
  );
}

function report(core: { root: string; name: CoreModule }, format: CoreCopy["format"], exports: Exports): Exports {
  const key = `${format}:${core.root}`;
  const copy = copies.get(key) ?? { root: core.root, format, exports: {} };
  copies.set(key, copy);
  for (const name of Object.keys(exports)) {
    Object.defineProperty(copy.exports, name, { get: () => exports[name], configurable: true });
  }
  return patches[core.name]?.(exports, copy) ?? {};
}

/** Patches each CommonJS copy as it loads. ES modules are patched from `watchEsModules` on. */
export function watchCoreCopies(given: typeof patches): void {
  patches = given;
  Object.defineProperty(globalThis, Symbol.for(REPORT), { value: report });
  wrap<Module>(
    Module.prototype,
    "_compile",
    (compile) =>
      function (source, file, ...rest) {
        const result = compile.call(this, source, file, ...rest);
        const core = String(file).endsWith(".cjs") ? coreModuleAt(String(file)) : undefined;
        if (core) Object.assign(this.exports, report(core, "cjs", this.exports));
        return result;
      },
  );
}

/**
 * A loader hook doubles the cost of each import after it. So the foundations of the copy at `root`, which are most of
 * what an agent loads and have no export to replace, are loaded and patched first.
 */
export async function watchEsModules(root: string): Promise<CoreCopy> {
  const load = (name: string): Promise<Exports> => import(pathToFileURL(`${root}/dist/${name}.js`).href);
  await load("language_models/base");
  for (const name of FOUNDATIONS) report({ root, name }, "esm", await load(name));
  register("./probe-hooks.js", import.meta.url);
  return copies.get(`esm:${root}`) as CoreCopy;
}
