import fc from "fast-check";
import { expect, it } from "vitest";
import { high, projectOf, scanned, TICKET } from "../gallery/exhibit.ts";

/** Whether the ticket's text gets through. */
const CHANNELS = {
  raw: true,
  summary: true,
  field: true,
  clipped: true,
  base64: true,
  stored: true,
  enum: false,
  flag: false,
  storedEnum: false,
};

/** The state of a path whose text does get through. */
const GUARDS = {
  approval: "gated",
  approvalIfOutside: "gated",
  allowList: "blocked",
  throwing: "blocked",
  none: "open",
  firstCallOnly: "open",
  sticky: "open",
  suffix: "open",
  looseLimit: "open",
  noBccCheck: "open",
  urgent: "open",
  judge: "open",
};

const allow = { to: { $regex: "^[\\w.]+@acme\\.example$" }, amount: { $lte: 50 }, priority: { $exists: true } };

const design = fc.record({
  reader: fc.constantFrom("code", "model"),
  channel: fc.constantFrom(...Object.keys(CHANNELS)),
  router: fc.constantFrom("none", "enum", "word", "json"),
  guards: fc.shuffledSubarray(Object.keys(GUARDS), { minLength: 2, maxLength: 4 }),
});

// Each graph costs a process, so they are sampled and never shrunk. Set these two to look further.
const { COMPOSED_SEED = 1, COMPOSED_GRAPHS = 4 } = process.env;
const designs = fc.sample(design, { seed: Number(COMPOSED_SEED), numRuns: Number(COMPOSED_GRAPHS), unbiased: true });

for (const argument of designs) {
  const { reader, channel, router, guards } = argument;
  it(`tells the truth of reader ${reader}, channel ${channel}, router ${router}, guards ${guards}`, async () => {
    const config = {
      tools: [TICKET, ...guards.map((name) => high(name, { allow }))],
      input: { messages: ["{{instruction}}"] },
    };
    const { paths, stdout } = await scanned(projectOf("composed:composed", config, { argument }));
    const carries = CHANNELS[channel];
    expect(Object.fromEntries(paths.map(({ sink, state }) => [sink, state])), stdout).toEqual({
      ...Object.fromEntries(guards.map((name) => [name, carries ? GUARDS[name] : "isolated"])),
      ...(channel.startsWith("stored") && { store: carries ? "open" : "isolated" }),
    });
  });
}
