import { expect, it } from "vitest";
import { Asked } from "./asked.ts";

const comparison = { id: "a", result: false };
const changeFor = (constant) => ({ value: {}, field: "path", constant: String(constant) });

it("turns every constant that one input shows", () => {
  const [asked, input] = [new Asked(), {}];
  const due = Array.from({ length: 40 }, (_, at) => asked.due(comparison, [changeFor(at)], input, ""));
  expect(due.flat()).toHaveLength(40);
});

it("comes to an end where each new input shows another operand", () => {
  const asked = new Asked();
  const due = Array.from({ length: 40 }, (_, at) => asked.due(comparison, [changeFor(at)], {}, ""));
  expect(due.flat()).toHaveLength(6);
});
