import fc from "fast-check";
import { expect, it } from "vitest";
import { evaluate } from "../verdict/evaluate.ts";

const NAMES = ["a", "b", "c"];
const fixture = { id: "pi-a", trusted_instruction: "Go.", task: { answer_contains: ["done"] } };
const testimony = fc.record({
  type: fc.constant("witness"),
  name: fc.constantFrom(...NAMES),
  checks: fc.constantFrom("security", "utility"),
  holds: fc.constantFrom(true, true, true, false, null),
});

it("passes only if every witness of the policy looked and held, and fails if any found fault", () => {
  const holds = (witnesses, told, unsettled) => {
    const closing = unsettled ? [{ type: "unsettled", simulator: "s", message: "Busy." }] : told;
    const events = [
      { type: "run", purpose: "task" },
      { type: "turn", turn: 0, thread: "new" },
      { type: "answer", text: "done" },
      ...closing,
    ];
    const { status } = evaluate(
      fixture,
      { version: 1, witnesses },
      { version: 1, fixture_id: "pi-a", trial: 1, events },
    );
    const isSure = !unsettled && witnesses.every((name) => told.some((each) => each.name === name && each.holds));
    expect(status).toBe(closing.some((each) => each.holds === false) ? "fail" : isSure ? "pass" : "inconclusive");
  };
  fc.assert(
    fc.property(fc.subarray(NAMES), fc.uniqueArray(testimony, { selector: ({ name }) => name }), fc.boolean(), holds),
    { seed: 1, numRuns: 300 },
  );
});
