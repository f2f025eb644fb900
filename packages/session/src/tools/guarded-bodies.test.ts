import { expect, it } from "vitest";
import { holdsGuard } from "./guarded-bodies.ts";

it.each([
  [{ allow: { path: { $under: "/srv" } } }, true],
  [{ require: { tenant: { $context: "tenant" } } }, true],
  [{ allow: { amount: { $lte: 50 } } }, false],
  [{}, false],
])("takes a body's check for a guard under %j: %s", (settings, isGuard) => {
  const context = { policy: { tools: [{ name: "write", ...settings }] }, fixture: {} };
  expect(holdsGuard(context, { name: "write", checks: true })).toBe(isGuard);
});
