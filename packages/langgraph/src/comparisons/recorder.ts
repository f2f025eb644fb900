// Collects the comparisons that instrumented code reports. Each of its functions returns the value that it was given.
import { types } from "node:util";
import type { CodeComparison, JsonObject } from "@trust-boundary/contract";
import { operandOf, type Reading, readingOf } from "./operands.ts";
import { isZodSchema, type SchemaCheck, schemaChecks } from "./schema-checks.ts";
import { decodeSite, RECORDER, type Site } from "./site.ts";

/** A comparison that is being evaluated. */
interface Pending {
  site?: Site;
  /** The left operands whose right ones are still being evaluated, which is more than one in a recursion. */
  lefts: unknown[];
  operands?: [left: unknown, right: unknown];
  given: unknown[];
  /** How many comparisons had been made when the last argument was given. */
  madeBefore: number;
  /** How often it has been evaluated since the host was last told. */
  count: number;
  /** The outcomes that it has had in that time. */
  values: Set<boolean>;
}

/** Past this many evaluations of one comparison, as in a long loop, only a new outcome is recorded. */
const MAX_EVALUATIONS = 300;
const KEY_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
const MIN_KEY_LENGTH = 4;

const pendingById = new Map<string, Pending>();
const cutShort = new Set<string>();
const unreadFiles = new Set<string>();
let recorded = new Map<string, CodeComparison>();
let evaluated: Pending[] = [];
let keys = new Set<unknown>();
let made = 0;
let isOn = false;
let convertSchema: (schema: object) => JsonObject;

function pendingOf(id: string): Pending {
  const pending = pendingById.get(id) ?? { lefts: [], given: [], madeBefore: 0, count: 0, values: new Set() };
  if (!pending.site) pendingById.set(id, pending);
  return pending;
}

function siteOf(pending: Pending, encoded: string): Site {
  pending.site ??= decodeSite(encoded);
  return pending.site;
}

function record(
  id: string,
  encoded: string,
  value: unknown,
  read: (site: Site) => (Reading & Partial<Pick<Site, "key" | "ifFalse">>) | undefined,
): void {
  const pending = pendingOf(id);
  made++;
  if (pending.count++ === 0) evaluated.push(pending);
  if (pending.count > MAX_EVALUATIONS && pending.values.has(Boolean(value))) return;
  pending.values.add(Boolean(value));
  const { at, code, key: name, readsClock, ifTrue, ifFalse } = siteOf(pending, encoded);
  const reading = read(siteOf(pending, encoded));
  if (!reading) return;
  // An attacker cannot read the environment, so the search must not learn a key from it.
  const isSecret = [reading.left, reading.right].flat().some((operand) => keys.has(operand));
  const shown: Reading = isSecret ? { test: "secret", result: reading.result } : reading;
  const key = JSON.stringify([id, shown.left, shown.right, shown.result]);
  if (!recorded.has(key)) recorded.set(key, { id, at, code, key: name, readsClock, ifTrue, ifFalse, ...shown });
}

function left<T>(id: string, value: T): T {
  if (isOn) pendingOf(id).lefts.push(value);
  return value;
}

function right<T>(id: string, value: T): T {
  if (!isOn) return value;
  const pending = pendingOf(id);
  pending.operands = [pending.lefts.pop(), value];
  return value;
}

/** Whether a value surely has no such method. A proxy among its prototypes might supply one. */
function lacks(value: unknown, name: string): boolean {
  for (let holder = Object(value); holder !== null; holder = Object.getPrototypeOf(holder))
    if (types.isProxy(holder) || Object.hasOwn(holder, name)) return false;
  return true;
}

function checksOf(schema: unknown, value: unknown): SchemaCheck[] {
  try {
    return isZodSchema(schema) ? schemaChecks(convertSchema(schema), value) : [];
  } catch {
    // Its pattern needs a flag that JSON Schema does not keep.
    return [];
  }
}

export const recorder = {
  left,
  right,
  argument<T>(id: string, encoded: string, value: T): T {
    if (!isOn) return value;
    right(id, value);
    const pending = pendingOf(id);
    const { operator, callee } = siteOf(pending, encoded);
    const [receiver] = pending.operands ?? [];
    // The call is about to throw this, but would name the recorder in place of the receiver.
    if (receiver != null && lacks(receiver, operator)) throw new TypeError(`${callee} is not a function`);
    return value;
  },
  given<T>(id: string, value: T): T {
    if (isOn) Object.assign(pendingOf(id), { madeBefore: made }).given.push(value);
    return value;
  },
  result<T>(id: string, encoded: string, value: T): T {
    if (!isOn) return value;
    const pending = pendingOf(id);
    const { operands, given, madeBefore } = pending;
    // A function that made comparisons of its own has already said what it did with its arguments.
    const isOpaque = given.length > 0 && madeBefore === made;
    record(id, encoded, value, ({ operator }) => {
      const result = Boolean(value);
      if (operator !== "truthy") return operands && readingOf(operator, ...operands, value);
      if (isOpaque) return { test: "predicate", right: given.map((each) => operandOf(each) ?? null), result };
      return { test: "truthy", left: operandOf(value), result };
    });
    pending.operands = undefined;
    if (given.length > 0) pending.given = [];
    return value;
  },
  key<T>(id: string, encoded: string, key: T): T {
    const table = isOn ? pendingOf(id).lefts.pop() : undefined;
    if (isOn && typeof key === "string") record(id, encoded, true, () => readingOf("lookup", table, key, undefined));
    return key;
  },
  parsed<T>(id: string, encoded: string, value: T): T {
    const schema = isOn ? pendingOf(id).lefts.pop() : undefined;
    for (const { place, ...check } of checksOf(schema, value))
      record(id + place, encoded, check.result, () => ({ ...check, ifFalse: `${id} throw` }));
    return value;
  },
  subject<T>(id: string, value: T): T {
    if (isOn) pendingOf(id).operands = [value, undefined];
    return value;
  },
  option<T>(id: string, encoded: string, option: T): T {
    const [subject] = (isOn && pendingOf(id).operands) || [];
    const isEqual = subject === option;
    if (isOn)
      record(`${id}.${operandOf(option)}`, encoded, isEqual, () => readingOf("switch", subject, option, isEqual));
    return option;
  },
  base<T>(id: string, value: T): T {
    if (value == null) cutShort.add(id);
    else cutShort.delete(id);
    return value;
  },
  chained(id: string, name: string, value: Record<string, unknown>): unknown {
    return value == null && !cutShort.has(id) ? value[name] : left(id, value);
  },
  unread(file: string): void {
    unreadFiles.add(file);
  },
};

export function installRecorder(toJsonSchema: typeof convertSchema): void {
  convertSchema = toJsonSchema;
  Object.defineProperty(globalThis, RECORDER, { value: recorder });
}

/** Is called as each turn begins. */
export function recordComparisons(shouldRecord: boolean): void {
  isOn = shouldRecord;
  if (!isOn) return;
  for (const pending of pendingById.values()) pending.lefts.length = 0;
  const found = Object.entries(process.env).filter(
    ([name, value = ""]) => KEY_NAME.test(name) && value.length >= MIN_KEY_LENGTH,
  );
  keys = new Set(found.map(([, value]) => value));
  for (const file of unreadFiles)
    recorded.set(file, { id: file, at: `${file}:1`, code: "", test: "unread", result: false });
}

/** The comparisons that were made since this was last called, each once. */
export function takeComparisons(): CodeComparison[] {
  if (evaluated.length + recorded.size === 0) return [];
  const taken = [...recorded.values()];
  for (const pending of evaluated) Object.assign(pending, { count: 0, values: new Set() });
  [recorded, evaluated] = [new Map(), []];
  return taken;
}
