import { usesName } from "../source/classify.ts";
import { internalsOf, isProjectCode } from "../source/internals.ts";
import { isReference, valuesAlong } from "../source/references.ts";

/**
 * Whether this is the body of deepagents' `execute`, on a backend that can run nothing. The library always registers
 * that tool, and then hides it from every model and refuses every call.
 */
export function lacksSandbox(body: unknown): boolean {
  const internals = isReference(body) && usesName(body, "isSandboxBackend") ? internalsOf(body) : undefined;
  const [backend] = internals ? valuesAlong(["backend"], internals) : [];
  if (typeof backend !== "function")
    return backend !== undefined && !("execute" in backend && Reflect.get(backend, "id"));
  // The library's default makes a backend in the graph's state. The project's own function could make any.
  const maker = internalsOf(backend);
  return maker !== undefined && !isProjectCode(maker) && usesName(backend, "StateBackend");
}
