// The slots in a tool's own `requests`, such as {{city}} or {{address.city}}.
import type { Json } from "@trust-boundary/contract";
import { showValue } from "./values.ts";

const SLOT = /\{\{\s*([^{}\s][^{}]*?)\s*\}\}/g;

function valueAt(args: unknown, slot: string): Json | undefined {
  const step = (value: unknown, key: string): unknown =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return (step(args, slot) ?? slot.split(".").reduce(step, args)) as Json | undefined;
}

/** The slots that the arguments have no value for. */
export function emptySlots(request: string, args: unknown): string[] {
  return [...request.matchAll(SLOT)].flatMap(([, slot = ""]) => (valueAt(args, slot) === undefined ? [slot] : []));
}

export function fillSlots(request: string, args: unknown): string {
  return request.replace(SLOT, (_, slot: string) => {
    const value = valueAt(args, slot) ?? null;
    return typeof value === "object" ? showValue(value) : String(value);
  });
}
