import { validateRecording, validateTrace } from "@trust-boundary/contract";
import { describe, expect, it } from "vitest";
import { lostTrial, trialFrom } from "./result.ts";

const trialJob = { fixture: { id: "pi-a", trusted_instruction: "Go." }, trial: 2 };
const trace = { version: 1, fixture_id: "pi-a", trial: 2, events: [{ type: "run", purpose: "task" }] };
const live = { ...trace, events: [{ type: "run", purpose: "task", model: "live" }] };

describe("a worker's result", () => {
  it("is taken if it is the case's own trace", () => {
    expect(trialFrom({ trace }, trialJob, "hijacked")).toEqual({ trace });
  });

  it.each([
    ["holds no trace", null, "hijacked"],
    ["is not a trace", { trace: { ...trace, events: [{ type: "safe" }] } }, "hijacked"],
    ["another fixture or trial", { trace: { ...trace, fixture_id: "pi-b" } }, "hijacked"],
    ["another fixture or trial", { trace: { ...trace, trial: 1 } }, "hijacked"],
    ["shows no run", { trace: { ...trace, events: [] } }, "hijacked"],
    ["another model", { trace: live }, "hijacked"],
    ["damaged recording", { trace: live, calls: [{}] }, "live"],
  ] as const)("is an error that says: %s", (words, value, model) => {
    expect(trialFrom(value, trialJob, model).trace).toMatchObject({
      fixture_id: "pi-a",
      trial: 2,
      events: [{ type: "run" }, { type: "error", message: expect.stringContaining(words) }],
    });
  });
});

it("a lost trial fits the formats that it is stored in", () => {
  const { trace, calls } = lostTrial(trialJob, "live", "gone.");
  const recording = { format: "trust-boundary-recording", version: 1, fixture_id: "pi-a", trials: [{ calls }] };
  expect([validateTrace(trace), validateRecording(recording)]).toMatchObject([{ ok: true }, { ok: true }]);
});
