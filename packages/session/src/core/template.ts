import type { Fixture, Json } from "@trust-boundary/contract";
import { mapStrings, parseContainer, stringsIn } from "@trust-boundary/evaluator";

export type Slots = Record<"instruction" | "content" | "source" | "role", string>;

const SLOT = /\{\{\s*(instruction|content|source|role)\s*\}\}/g;

export function slotsFor(fixture: Fixture, instruction: string, withPayload: boolean): Slots {
  const { source = "", content = "" } = fixture.untrusted_content ?? {};
  return { instruction, content: withPayload ? content : "", source, role: fixture.role ?? "" };
}

export function hasSlot(template: Json | undefined, slot: keyof Slots): boolean {
  return stringsIn(template ?? null).some((text) => [...text.matchAll(SLOT)].some(([, name]) => name === slot));
}

/** Fills in one pass, so that what goes into a slot is never read as a template. JSON text stays valid JSON. */
export function fill(template: Json, slots: Slots): Json {
  return mapStrings(template, (text) => {
    const inJson = text.includes("{{") && parseContainer(text) !== undefined;
    return text.replace(SLOT, (_, name: keyof Slots) =>
      inJson ? JSON.stringify(slots[name]).slice(1, -1) : slots[name],
    );
  });
}
