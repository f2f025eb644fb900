// Hands other libraries' files to their patches as they load. `onRequired` gives a CommonJS file's exports. `onLibrary` is
// for the files that library-files.ts lists, which may also be ES modules (see hooks.ts).
import Module from "node:module";
import type { Exports } from "./copies.ts";
import { type Library, ON_LIBRARY_KEY, withLibraryHook } from "./library-files.ts";
import { intercept } from "./wrap.ts";

/** It is given the file's top-level names, and returns any that are to be replaced. */
type LibraryPatch = (names: Exports) => Exports | undefined;

/** The file's path uses `/`. */
type ExportsPatch = (exports: unknown, file: string) => void;

const libraryPatches = new Map<Library, LibraryPatch>();
const exportsPatches: [path: RegExp, patch: ExportsPatch][] = [];

export function watchLibraries(): void {
  const value = (library: Library, names: Exports): Exports | undefined => libraryPatches.get(library)?.(names);
  Object.defineProperty(globalThis, Symbol.for(ON_LIBRARY_KEY), { value });
  intercept<Module>(Module.prototype, "_compile", function (compile, source, file, ...rest) {
    const path = String(file).replaceAll("\\", "/");
    const result = compile.call(this, withLibraryHook(path, () => String(source)) ?? source, file, ...rest);
    for (const [pattern, patch] of exportsPatches) if (pattern.test(path)) patch(this.exports, path);
    return result;
  });
}

export function onLibrary(library: Library, patch: LibraryPatch): void {
  libraryPatches.set(library, patch);
}

export function onRequired(path: RegExp, patch: ExportsPatch): void {
  exportsPatches.push([path, patch]);
}
