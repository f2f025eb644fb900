import fc from "fast-check";
import { expect, it } from "vitest";
import { Lanes } from "./lanes.ts";

it("starts jobs in order and fills its width but no more, whether they end well or not", async () => {
  const holds = async (jobs, width) => {
    const lanes = new Lanes(width);
    const started = [];
    let [working, most] = [0, 0];
    const work = async ([ticks, fails], index) => {
      started.push(index);
      most = Math.max(most, ++working);
      for (let tick = 0; tick <= ticks; tick++) await null;
      working--;
      if (fails) throw new Error("Boom.");
    };
    const ends = await Promise.allSettled(jobs.map((job, index) => lanes.run(() => work(job, index))));
    expect(ends.map(({ status }) => status === "rejected")).toEqual(jobs.map(([, fails]) => fails));
    expect([started, most]).toEqual([[...jobs.keys()], Math.min(width, jobs.length)]);
  };
  const jobs = fc.array(fc.tuple(fc.nat(30), fc.boolean()));
  await fc.assert(fc.asyncProperty(jobs, fc.integer({ min: 1, max: 4 }), holds), { seed: 7 });
});
