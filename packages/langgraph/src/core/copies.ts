// An agent can hold several copies of `@langchain/core`: two installs, or one install as both ESM and CJS.
import Module, { createRequire, register } from "node:module";
import { pathToFileURL } from "node:url";
import { BASE_MODULES, type CoreModule, coreModuleAt, HOOKED_MODULES, ON_LOAD_KEY } from "./modules.ts";
import { type Class, intercept } from "./wrap.ts";

export type Exports = Record<string, unknown>;

export interface CoreCopy {
  root: string;
  format: "esm" | "cjs";
  /** The exports of all the copy's modules that have loaded so far. */
  exports: Exports;
}

/** Patches a module as it loads, and returns any exports that are to replace its own. */
export type Patch = (exports: Exports, copy: CoreCopy) => Exports | undefined;

const copies = new Map<string, CoreCopy>();
let patches: Partial<Record<CoreModule, Patch>> = {};

export function classIn<Instance = object>({ exports }: Pick<CoreCopy, "exports">, name: string): Class<Instance> {
  return exports[name] as Class<Instance>;
}

/** The patched copy that an object was built on. */
export function coreCopyOf(value: object): CoreCopy | undefined {
  return [...copies.values()].find(
    (copy) => copy.exports.Runnable && Object.prototype.isPrototypeOf.call(classIn(copy, "Runnable").prototype, value),
  );
}

function patchModule(core: { root: string; name: CoreModule }, format: CoreCopy["format"], exports: Exports): Exports {
  const key = `${format}:${core.root}`;
  const copy = copies.get(key) ?? { root: core.root, format, exports: {} };
  copies.set(key, copy);
  for (const name of Object.keys(exports)) {
    Object.defineProperty(copy.exports, name, { get: () => exports[name], configurable: true });
  }
  return patches[core.name]?.(exports, copy) ?? {};
}

/** Patches each CommonJS copy as it loads. `patchEsModules` starts the same for ES modules. */
export function patchCoreCopies(byModule: typeof patches): void {
  patches = byModule;
  Object.defineProperty(globalThis, Symbol.for(ON_LOAD_KEY), { value: patchModule });
  intercept<Module>(Module.prototype, "_compile", function (compile, source, file, ...rest) {
    const result = compile.call(this, source, file, ...rest);
    const core = String(file).endsWith(".cjs") ? coreModuleAt(String(file)) : undefined;
    if (core) Object.assign(this.exports, patchModule(core, "cjs", this.exports));
    return result;
  });
}

/**
 * Loads and patches the copy in `folder` before the agent does, since a `require()` of an ES module would bypass the
 * loader hook. The hook doubles the cost of each import, so the base modules are loaded before it is registered.
 */
export async function patchEsModules(folder: string, instruments: boolean): Promise<void> {
  const root = folder.replaceAll("\\", "/");
  const load = (name: string): Promise<Exports> => import(pathToFileURL(`${root}/dist/${name}.js`).href);
  const wasRequired = Object.keys(createRequire(import.meta.url).cache).some((file) => {
    const name = coreModuleAt(file)?.name;
    return name !== undefined && patches[name];
  });
  // A module preloaded through NODE_OPTIONS may have kept an unpatched method. That shows only when the hook never sees
  // the module load, so in that case the base modules go through the hook too.
  if (!process.env.NODE_OPTIONS) {
    await load("language_models/base");
    for (const name of BASE_MODULES) patchModule({ root, name }, "esm", await load(name));
  }
  register("./probe-hooks.js", import.meta.url, { data: { instruments } });
  await Promise.all(HOOKED_MODULES.map(load));
  const { Runnable, StructuredTool, BaseChatModel } = copies.get(`esm:${root}`)?.exports ?? {};
  if (wasRequired || !Runnable || !StructuredTool || !BaseChatModel) {
    throw new Error(
      "@langchain/core was loaded before it could be watched, so its tools would run for real. " +
        "If a module that is preloaded with --import or --require loads it, leave that out.",
    );
  }
}
