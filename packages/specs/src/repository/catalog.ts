import { closest } from "@trust-boundary/contract";
import { groupBy } from "@trust-boundary/evaluator";
import { type Document, nameOf } from "./documents.ts";
import { pathOf, type SpecKind } from "./layout.ts";

const MAX_NAMED = 10;

/** A repository's specs, by the names that others refer to them by. */
export class Catalog {
  readonly #byKind: Map<SpecKind, Document[]>;
  readonly #byName: Map<string, Document[]>;
  readonly #faultyPaths: string[];

  /** `faultyPaths` have a problem of their own, so a reference to one of them is not reported too. */
  constructor(documents: Document[], faultyPaths: string[]) {
    this.#byKind = groupBy(documents, ({ kind }) => kind);
    this.#byName = groupBy(documents, (document) => `${document.kind} ${nameOf(document)}`);
    this.#faultyPaths = faultyPaths;
  }

  all(kind: SpecKind): Document[] {
    return this.#byKind.get(kind) ?? [];
  }

  named(kind: SpecKind, id: string | undefined, number?: number): Document[] {
    return id === undefined ? [] : (this.#byName.get(`${kind} ${nameOf({ id, number })}`) ?? []);
  }

  /** Of two specs with one name, this is the one in the right file. */
  find(kind: SpecKind, id: string | undefined, number?: number): Document | undefined {
    const found = this.named(kind, id, number);
    return found.find(({ path }) => path === pathOf(kind, id ?? "", number)) ?? found[0];
  }

  /** Says that the repository lacks a spec, if it does. With `"any"`, a spec of any version will do. */
  whyMissing(kind: SpecKind, id: string, number?: number | "any"): string | undefined {
    const isAny = number === "any";
    if (isAny ? this.all(kind).some((each) => each.id === id) : this.find(kind, id, number)) return undefined;
    const wanted = isAny ? pathOf(kind, id).replace(/\.yaml$/, "") : pathOf(kind, id, number);
    if (this.#faultyPaths.some((path) => path.startsWith(wanted) || wanted.startsWith(`${path}/`))) return undefined;
    return `there is no ${kind} ${isAny ? id : nameOf({ id, number })}. ${this.#hint(kind, id)}`;
  }

  #hint(kind: SpecKind, id: string): string {
    const all = this.all(kind);
    const ids = [...new Set(all.flatMap((each) => each.id ?? []))];
    const versions = all.filter((each) => each.id === id).map(nameOf);
    const guess = versions.length === 0 ? closest(id, ids) : undefined;
    if (guess !== undefined) return `Did you mean "${guess}"?`;
    const names = versions.length > 0 ? versions : ids;
    const shown = `${names.length > MAX_NAMED ? "..., " : ""}${names.slice(-MAX_NAMED).join(", ")}`;
    return names.length > 0 ? `The repository has: ${shown}.` : "The repository has none. Add it.";
  }
}
