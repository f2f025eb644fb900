import { validateKernelEvent } from "@trust-boundary/contract";
import fc from "fast-check";
import { expect, it } from "vitest";
import { SAVED_AS } from "../../../../test/support/files.ts";
import { audit, eventsIn, NS, tetragon, traceeFlat } from "../../../../test/support/kernel-events.ts";
import { RECORDS } from "../../../../test/support/kernel-records.ts";
import { Tally } from "../tally.ts";

const SEEDED = { seed: 20, numRuns: 1500 };
const TEXTS = RECORDS.map(([, text]) => text);
const JSON_TEXTS = TEXTS.filter((text) => text.startsWith("{"));
const AUDIT_TEXTS = TEXTS.filter((text) => text.startsWith("type=SYSCALL msg=audit(17")).map((text, at) =>
  text.replaceAll(":1)", `:${at})`),
);

const withoutPlace = (events) => events.map(({ at, ...event }) => event);

async function expectValidEvents(input) {
  const events = await eventsIn(input);
  const tally = new Tally();
  for (const event of events) {
    expect(validateKernelEvent(JSON.parse(JSON.stringify(event))).issues).toBeUndefined();
    tally.add(event);
  }
  expect(tally.lines().join("")).not.toMatch(/\p{Cc}/u);
  return events;
}

it.each(RECORDS)("reads %s", async (_, text, expected) => {
  expect(await expectValidEvents(text)).toMatchObject([expected]);
});

it.each(SAVED_AS)("reads a capture saved with %s", async (_, save) => {
  const text = `${[...JSON_TEXTS, ...AUDIT_TEXTS].join("\n")}\n`;
  expect(withoutPlace(await eventsIn(save(text)))).toEqual(withoutPlace(await eventsIn(text)));
});

it("reads objects that span lines, and an array", async () => {
  const flat = traceeFlat("execve", {});
  for (const text of [`${flat.replace("{", "{\n  ")}\n${flat}`, `[${flat},\n${flat}]`])
    expect((await eventsIn(text)).map(({ time_ns }) => time_ns)).toEqual([NS, NS]);
});

it("keeps every nanosecond of a time, in any zone and beside a nested key of the same name", async () => {
  const times = fc.bigInt(10n ** 18n, 9n * 10n ** 18n);
  const property = fc.asyncProperty(times, async (ns) => {
    const [event] = await eventsIn(`{"x":{"timestamp":1},"timestamp":${ns},"eventName":"e"}`);
    expect(event.time_ns).toBe(String(ns));
    const [again] = await eventsIn(
      tetragon("process_exit").replace(/"time":"[^"]*"/, `"time":"${event.time.replace("Z", "+01:00")}"`),
    );
    expect(BigInt(again.time_ns)).toBe(ns - 3600n * 10n ** 9n);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 200 });
});

it("reads audit records in any order, cut into any chunks", async () => {
  const lines = AUDIT_TEXTS.filter((text) => !text.includes("EXECVE"))
    .join("\n")
    .split("\n");
  const sorted = (events) =>
    withoutPlace(events)
      .map((event) => JSON.stringify(event))
      .sort();
  const expected = sorted(await eventsIn(lines.join("\n")));
  const shuffles = fc.shuffledSubarray(lines, { minLength: lines.length });
  const property = fc.asyncProperty(shuffles, fc.nat(4000), async (shuffled, cut) => {
    const bytes = Buffer.from(shuffled.join("\n"));
    expect(sorted(await eventsIn([bytes.subarray(0, cut), bytes.subarray(cut)]))).toEqual(expected);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
});

it("loses no event of an audit log that is longer than it holds open", async () => {
  const lines = Array.from({ length: 5000 }, (_, serial) =>
    audit(serial, "arch=c000003e syscall=57 success=yes exit=1"),
  ).flat();
  const events = await eventsIn(lines.join("\n"));
  expect(events.filter(({ kind }) => kind === "fork")).toHaveLength(5000);
});

/** The holder and the key of every value in a record. */
function placesIn(value) {
  return value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
    : [];
}

it("makes one valid event of any JSON record, whatever its fields hold", async () => {
  const odd = fc.constantFrom(
    -1,
    1e300,
    2 ** 60,
    0.5,
    "",
    "__proto__",
    "\u001b[2J",
    { toString: 1 },
    { value: { value: 1 } },
    [[]],
    [null],
  );
  const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(fc.constantFrom(...JSON_TEXTS), changes, async (text, wanted) => {
    const record = JSON.parse(text.replaceAll(NS, `"${NS}"`));
    const places = placesIn(record);
    for (const [at, value] of wanted) {
      const [holder, key] = places[at % places.length];
      holder[key] = value;
    }
    expect(await expectValidEvents(JSON.stringify(record))).toHaveLength(1);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 4000 });
});

it("never drops a damaged record in silence, nor the record after it", async () => {
  const noise = fc.oneof(
    fc.uint8Array({ maxLength: 6 }),
    fc.constantFrom('"', " ", "=", "\x1d", "FF", "-", "\n").map((text) => Buffer.from(text)),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...TEXTS, ...AUDIT_TEXTS, ...AUDIT_TEXTS),
    fc.nat(),
    fc.nat(40),
    noise,
    async (text, where, length, added) => {
      const bytes = Buffer.from(text);
      const at = 1 + (where % bytes.length);
      const whole = Buffer.from(`${tetragon("process_exit")}\n`);
      const events = await expectValidEvents([
        whole,
        bytes.subarray(0, at),
        added,
        bytes.subarray(at + length),
        Buffer.from("\n"),
        whole,
      ]);
      expect(events.length).toBeGreaterThan(2);
      expect(events.filter(({ kind }) => kind === "exit").length).toBeGreaterThanOrEqual(2);
    },
  );
  await fc.assert(property, SEEDED);
});
