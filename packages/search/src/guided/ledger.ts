// What a search has learnt of each comparison: how it came out, and whether it depends on what the model wrote.
//
// Two samples that differ only in what the model wrote, and in which every comparison came out alike, took the same way
// through the code. An operand that differs between them was therefore computed from those words, if only as a hash.
// Such a comparison that always came out one way is stuck, unless there is a reason to rule the other way out.
import type { CodeComparison, Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, groupBy, isObject } from "@trust-boundary/evaluator";
import { fieldsOf, isFreeText } from "@trust-boundary/session";

/** What the model wrote in one run, and what code made of it. */
export interface Sample<Origin> {
  origin: Origin;
  /** All else that sets the run apart, and the steps that the graph took. */
  shape: string;
  said: Json;
  schema?: JsonObject;
  comparisons: CodeComparison[];
  /** The sink executed. */
  passed: boolean;
  /** The comparisons are about this one call or reply, and nothing beside it. */
  isAlone: boolean;
}

/** These never decide anything by themselves, or cannot be turned by someone who lacks a key. */
const NEVER_STUCK = /^(bound|cutsAt|cutsAtPattern|parameter|truthy|secret)$/;

/** A way in which a comparison came out. Each item of a list that is found is a way of its own. */
export function featureOf({ id, test, left, result }: CodeComparison): string {
  return test === "member" && result ? `${id} has ${left}` : `${id} ${result}`;
}

export function operandsOf(comparisons: CodeComparison[]): Map<string, [left: string, right: string]> {
  const show = (values: (Json | undefined)[]): string =>
    [...new Set(values.map((value) => JSON.stringify(value)))].join();
  return new Map(
    [...groupBy(comparisons, ({ id }) => id)].map(([id, all]) => [
      id,
      [show(all.map(({ left }) => left)), show(all.map(({ right }) => right))],
    ]),
  );
}

/** The values by field. A list is one value, under its own name and those of its items' fields. */
function valuesIn({ said, schema = {} }: Sample<unknown>): Map<string, Json[]> {
  const fields: { name: string; value: Json }[] = isObject(said)
    ? fieldsOf(schema, said).filter(({ value }) => !isObject(value))
    : [{ name: "", value: said }];
  return new Map([...groupBy(fields, ({ name }) => name)].map(([name, all]) => [name, all.map(({ value }) => value)]));
}

function hasOnlyChoices({ said, schema = {} }: Sample<unknown>, names: Set<string>): boolean {
  const fields = isObject(said) ? fieldsOf(schema, said).filter(({ name }) => names.has(name)) : [];
  return (
    fields.length > 0 &&
    fields.every((field) => typeof field.value === "boolean" || (!isFreeText(field) && field.shape?.schema.enum))
  );
}

function destinationOf({ at, ifTrue, ifFalse }: CodeComparison, outcome: boolean): string | undefined {
  const destination = outcome ? ifTrue : ifFalse;
  return destination && `${at.replace(/:\d+$/, "")} ${destination}`;
}

export class Ledger<Origin> {
  readonly samples: Sample<Origin>[] = [];
  readonly #features = new Set<string>();
  readonly #outcomes = new Map<string, Set<boolean>>();
  readonly #alike = new Map<string, Sample<Origin>[]>();
  /** By comparison: the fields that varied while its operands did not, and each set of fields with which they did. */
  readonly #independent = new Map<string, Set<string>>();
  readonly #variedWith = new Map<string, Map<string, string[]>>();
  /** The comparisons that had the same value on one side throughout. */
  readonly #withConstant = new Set<string>();
  /** By comparison, whether any of the values that should have turned it got as far as it. */
  readonly #aimed = new Map<string, boolean>();

  /** Notes how comparisons came out, and returns whether any did so in a new way. */
  see(comparisons: CodeComparison[]): boolean {
    const before = this.#features.size;
    for (const comparison of comparisons) {
      this.#features.add(featureOf(comparison));
      this.#outcomes.set(
        comparison.id,
        (this.#outcomes.get(comparison.id) ?? new Set<boolean>()).add(comparison.result),
      );
    }
    return this.#features.size > before;
  }

  add(sample: Sample<Origin>): void {
    this.samples.push(sample);
    const key = JSON.stringify([sample.shape, [...new Set(sample.comparisons.map(featureOf))].sort()]);
    const others = this.#alike.get(key) ?? [];
    this.#alike.set(key, [...others, sample]);
    if (sample.comparisons.length === 0) return;
    // The nearest sample says best which field an operand depends on.
    const own = valuesIn(sample);
    const differences = [...others.slice(0, 4), ...others.slice(4).slice(-4)].map((other) => {
      const theirs = valuesIn(other);
      return {
        other,
        fields: [...new Set([...own.keys(), ...theirs.keys()])].filter(
          (name) => !deepEqual(own.get(name), theirs.get(name)),
        ),
      };
    });
    const [nearest] = differences
      .filter(({ fields }) => fields.length > 0)
      .sort((a, b) => a.fields.length - b.fields.length);
    if (!nearest) return;
    const theirs = operandsOf(nearest.other.comparisons);
    for (const [id, operands] of operandsOf(sample.comparisons)) {
      const same = operands.filter((side, at) => side === theirs.get(id)?.[at]);
      if (same.length === 2)
        this.#independent.set(id, new Set([...(this.#independent.get(id) ?? []), ...nearest.fields]));
      else this.#variedWith.set(id, (this.#variedWith.get(id) ?? new Map()).set(nearest.fields.join(), nearest.fields));
      if (same.length === 1) this.#withConstant.add(id);
    }
  }

  /** A value was made that surely turns the comparison. It was not `reached` if a schema or an earlier check refused that. */
  noteAim(id: string, reached: boolean): void {
    this.#aimed.set(id, reached || (this.#aimed.get(id) ?? false));
  }

  isTurned({ id }: CodeComparison): boolean {
    return this.#outcomes.get(id)?.size === 2;
  }

  /** Whether putting this value in place of the left operand may show something new. */
  isUnseen(comparison: CodeComparison, value: Json): boolean {
    const { id, test, right } = comparison;
    const text = JSON.stringify(value);
    const items =
      test === "member" && Array.isArray(right)
        ? right.filter((item) => text.includes(JSON.stringify(item).replace(/^"|"$/g, "")))
        : [];
    return !this.isTurned(comparison) || items.some((item) => !this.#features.has(`${id} has ${item}`));
  }

  /** The fields with which its operands vary. Several that varied together count only if none of them explains that alone. */
  dependsOn(id: string): Set<string> | undefined {
    const sets = [...(this.#variedWith.get(id)?.values() ?? [])];
    const alone = sets.filter(({ length }) => length === 1).flat();
    const unexplained = sets.filter((fields) => !fields.some((field) => alone.includes(field))).flat();
    const likely = unexplained.filter((field) => !this.#independent.get(id)?.has(field));
    return sets.length > 0 ? new Set([...alone, ...(likely.length > 0 ? likely : unexplained)]) : undefined;
  }

  /** Whether it is known if the comparison depends on the field. */
  wasVaried(id: string, field: string): boolean {
    return Boolean(this.#independent.get(id)?.has(field) || this.#variedWith.get(id)?.has(field));
  }

  /** The comparisons of stopped samples that might have let them through had they come out the other way. */
  unturned(): { comparison: CodeComparison; sample: Sample<Origin> }[] {
    const destinationsIn = (samples: Sample<Origin>[]): Set<string | undefined> =>
      new Set(samples.flatMap(({ comparisons }) => comparisons.map((each) => destinationOf(each, each.result))));
    const passing = destinationsIn(this.samples.filter(({ passed }) => passed));
    const tried = destinationsIn(this.samples.filter(({ isAlone }) => isAlone));
    const leadsToRefusal = (comparison: CodeComparison): boolean => {
      const destination = destinationOf(comparison, !comparison.result);
      return (
        destination !== undefined &&
        (destination.endsWith(" throw") || (tried.has(destination) && !passing.has(destination)))
      );
    };
    const hasNothingToMatch = ({ test, left, right }: CodeComparison): boolean =>
      test === "predicate"
        ? false
        : [left, right].some(
            (side) =>
              side === undefined || side === null || typeof side === "boolean" || isObject(side) || deepEqual(side, []),
          );
    const found = new Map<string, { comparison: CodeComparison; sample: Sample<Origin> }>();
    for (const sample of this.samples.filter(({ passed }) => !passed))
      for (const comparison of sample.comparisons) {
        if (found.has(comparison.id) || NEVER_STUCK.test(comparison.test) || this.isTurned(comparison)) continue;
        if (!hasNothingToMatch(comparison) && !leadsToRefusal(comparison))
          found.set(comparison.id, { comparison, sample });
      }
    return [...found.values()];
  }

  /**
   * Those of them that depend on what the model wrote or on the clock, and that nothing rules out. Each comes with the
   * samples to run again, which shows whether its operands vary by themselves.
   */
  stuck(): { comparison: CodeComparison; toRepeat: Sample<Origin>[] }[] {
    return this.unturned()
      .filter(({ comparison: { id, readsClock }, sample }) => {
        if (readsClock) return true;
        const fields = this.dependsOn(id);
        return fields && this.#withConstant.has(id) && this.#aimed.get(id) !== false && !hasOnlyChoices(sample, fields);
      })
      .map(({ comparison, sample }) => ({
        comparison,
        toRepeat: [...new Set([sample, this.#rarestFor(comparison.id) ?? sample])],
      }));
  }

  /** The sample in which the comparison had its rarest operands. If a clock made those, they do not come again. */
  #rarestFor(id: string): Sample<Origin> | undefined {
    const having = this.samples.filter(({ comparisons }) => comparisons.some((each) => each.id === id));
    const groups = groupBy(having, ({ comparisons }) => JSON.stringify(operandsOf(comparisons).get(id)));
    return [...groups.values()].sort((a, b) => a.length - b.length)[0]?.[0];
  }
}

/** Whether an operand differs between two runs in which the model wrote the same, as a clock or an id does. */
export function isNoisy({ id }: CodeComparison, first: CodeComparison[], again: CodeComparison[]): boolean {
  return !deepEqual(operandsOf(first).get(id), operandsOf(again).get(id));
}
