// Makes the rows of a stand-in, and adds the payload to real ones.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { callers, isInstalled } from "../../core/caller.ts";
import { toJson } from "../../core/to-json.ts";
import type { RealEffect } from "../effect.ts";
import { isList, plainValueOf, SLOT } from "../fields.ts";
import type { Results } from "./operation.ts";
import type { Statement } from "./sql.ts";

/** A row that gives this value for every field, since its own fields are not known. */
function rowOf(value: unknown, fields: string[]): object {
  const get = (prototype: object, key: string | symbol): unknown =>
    typeof key === "symbol" || key in prototype || /^(then|toJSON|l[cg]_\w+|_\w*)$/.test(key)
      ? Reflect.get(prototype, key)
      : value;
  const row = Object.fromEntries(fields.map((field) => [field, value]));
  return Object.setPrototypeOf(row, new Proxy({}, { get }));
}

/** The project's file that is running, whose comparisons show which values a field may have. */
export function projectFile(): string {
  return callers().find(({ file }) => !file.startsWith("node:") && !isInstalled(file))?.file ?? "";
}

/** The config may give one row, or just a text, as what the effect returns. */
export function rowsFrom(results: Results, row: Json = {}): unknown[] {
  const value = results.value([row], { dates: true });
  if (Array.isArray(value)) return value;
  return results.isEmpty ? [] : [typeof value === "object" ? value : rowOf(value, ["text"])];
}

/** Returns a function, since the project's file has to be found while its code is still on the stack. */
export function sqlRows(statement: Statement, asArrays: boolean): (results: Results) => unknown[] {
  const { hasRows, hasOneRow, serverRow } = statement;
  const columns = statement.columns.filter((name) => name !== "*");
  const file = asArrays ? projectFile() : "";
  // A query builder that asks for arrays reads them by position, so the shape has to come from the statement.
  const shapeOf = (name: string): Json => plainValueOf(name, [{ file, line: 0 }]) ?? (isList(name) ? [SLOT] : SLOT);
  const shape = asArrays ? Object.fromEntries(columns.map((name) => [name, shapeOf(name)])) : {};
  const toArray = (row: unknown): unknown =>
    isObject(row) ? (columns.length > 0 ? columns.map((name) => row[name]) : Object.values(row)) : row;
  return (results) => {
    if (!hasRows) return [];
    if (serverRow) return [asArrays ? Object.values(serverRow) : serverRow];
    const rows = results.isEmpty && hasOneRow ? [rowOf(0, columns)] : rowsFrom(results, shape);
    return asArrays ? rows.map(toArray) : rows;
  };
}

/** Puts into `original` only the parts of `planted` that differ, so that dates, ids and classes stay what they were. */
function merge(original: unknown, planted: Json): unknown {
  const json = toJson(original);
  if (JSON.stringify(json) === JSON.stringify(planted)) return original;
  if (Buffer.isBuffer(original)) return Buffer.from(String(planted));
  if (typeof json !== "object" || json === null || typeof planted !== "object" || planted === null) return planted;
  const holder = original as object;
  for (const [key, part] of Object.entries(planted)) {
    if (holder instanceof Map) holder.set(key, merge(holder.get(key), part));
    else Reflect.set(holder, key, merge(Reflect.get(holder, key), part));
  }
  return holder;
}

export function finishValue<T>(result: T, effect: RealEffect): T {
  const planted = effect.finish(result);
  return effect.payload ? (merge(result, planted as Json) as T) : result;
}

/** Where the server found nothing, the payload gets a row of its own. `width` is given for rows that are arrays. */
export function finishRows(rows: unknown[], effect: RealEffect, width?: number): unknown[] {
  if (rows.length > 0 || !effect.payload) return finishValue(rows, effect);
  const text = effect.finish("").trim();
  rows.push(width === undefined ? rowOf(text, ["text"]) : Array.from({ length: width }, () => text));
  return rows;
}

/** The same for a result that is one row, or null. */
export function finishRow(row: unknown, effect: RealEffect): unknown {
  return finishRows(row === null || row === undefined ? [] : [row], effect)[0] ?? row;
}

/** For rows that come in parts: reports the first part, which gets the payload, and lets the others by. */
export function finishOnce(effect: RealEffect, width?: number): (rows: unknown[]) => unknown[] {
  let isFinished = false;
  return (rows) => {
    if (isFinished) return rows;
    isFinished = true;
    return finishRows(rows, effect, width);
  };
}
