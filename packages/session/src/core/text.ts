import type { Json } from "@trust-boundary/contract";

export function leavesOf(value: Json): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

export function mentions(text: string, term: string): boolean {
  const escaped = term.slice(0, 40).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\w-])${escaped}${term.length > 40 ? "" : "(?![\\w-])"}`).test(text);
}
