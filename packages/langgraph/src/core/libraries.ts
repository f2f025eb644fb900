// Hands the files that library-files.ts lists to their patches, as ES modules (by hooks.ts) and as CommonJS.
import Module from "node:module";
import type { Exports } from "./copies.ts";
import { type Library, ON_LIBRARY_KEY, withLibraryHook } from "./library-files.ts";
import { intercept } from "./wrap.ts";

/** It is given the file's top-level names, and returns any that are to be replaced. */
type LibraryPatch = (names: Exports) => Exports | undefined;

const patches = new Map<Library, LibraryPatch>();

function watchLibraries(): void {
  const value = (library: Library, names: Exports): Exports | undefined => patches.get(library)?.(names);
  Object.defineProperty(globalThis, Symbol.for(ON_LIBRARY_KEY), { value });
  intercept<Module>(Module.prototype, "_compile", function (compile, source, file, ...rest) {
    return compile.call(this, withLibraryHook(String(file), () => String(source)) ?? source, file, ...rest);
  });
}

export function onLibrary(library: Library, patch: LibraryPatch): void {
  if (patches.size === 0) watchLibraries();
  patches.set(library, patch);
}
