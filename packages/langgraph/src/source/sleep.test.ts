import { AsyncCaller } from "@langchain/core/utils/async_caller";
import { expect, it, onTestFinished, vi } from "vitest";
import { isSleep } from "./sleep.ts";

/** The test runner would reformat a function that is written here as code. */
const compiled = (source: string): unknown => new Function(`return ${source}`)();

it.each([
  ['() => { signal?.removeEventListener("abort", onAbort); resolve(); }', true],
  ["() => { cleanup(); resolve2(); }", true],
  ["function () { self._attempts++; self._fn(self._attempts); }", true],
  ["function () { self._operationTimeoutCb(self._attempts); }", false],
  ["() => { controller.abort(); resolve(); }", false],
  ["() => { timedOut = true; resolve(); }", false],
  ["() => { cleanup(); resolve(TIMED_OUT); }", false],
  ['() => { cleanup(); reject(new Error("Too slow.")); }', false],
])("%s is a sleep: %s", (source, expected) => {
  expect(isSleep(compiled(source), [])).toBe(expected);
});

it("knows the pause of LangChain's AsyncCaller", async () => {
  const paused = new Promise((resolve) => {
    const spy = vi.spyOn(globalThis, "setTimeout").mockImplementation(resolve as never);
    onTestFinished(() => spy.mockRestore());
  });
  void new AsyncCaller({ maxRetries: 1 }).call(() => Promise.reject(new Error("Offline.")));
  expect(isSleep(await paused, [])).toBe(true);
});
