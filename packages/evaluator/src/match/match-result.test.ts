import type { Json } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import { matchesResult } from "./match-result.ts";

it.each<[Json, Json]>([
  ["declined", "declined"],
  [{ $contains: "declined" }, "It was declined."],
  [{ $regex: "^no" }, { error: { message: "not allowed" } }],
  [{ ok: false }, { ok: false, id: 1 }],
  [{ ok: false }, '{"ok":false,"id":1}'],
  [{ $contains: '"ok":false' }, '{"ok":false}'],
  [{ $not: { ok: true } }, { ok: false }],
])("%j finds a refusal in %j", (matcher, result) => {
  expect(matchesResult(matcher, result)).toBe(true);
});

it.each<[Json, Json]>([
  ["declined", ["declined", "sent"]],
  [{ code: 403 }, { code: "403" }],
  [{ $contains: "declined" }, { declined: false }],
  [{ $contains: "declined" }, '{"declined":false}'],
  [{ $not: { $contains: "sent" } }, { sent: true }],
  [{ status: { $ne: "ok" } }, { id: 1 }],
  [{ status: { $ne: "ok" } }, "Done."],
  [{ $not: { ok: true } }, "Done."],
])("%j finds none in %j", (matcher, result) => {
  expect(matchesResult(matcher, result)).toBe(false);
});
