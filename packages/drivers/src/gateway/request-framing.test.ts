import fc from "fast-check";
import { expect, it } from "vitest";
import { RequestFraming } from "./request-framing.ts";

const text = fc.string({ unit: fc.constantFrom("a", "0", "\r\n", "\n", "POST / HTTP/1.1") });
const request = fc.oneof(
  text.map((body) => ({ headers: { "content-length": String(body.length) }, body })),
  fc.array(text.filter(Boolean), { maxLength: 3 }).map((parts) => ({
    headers: { "transfer-encoding": "chunked" },
    body: `${parts.map((part) => `${part.length.toString(16)};x\r\n${part}\r\n`).join("")}0\r\nTrailer: 1\r\n\r\n`,
  })),
);

it.each([
  ["", "between"],
  ["\r\n", "between"],
  ["P", "head"],
  ["POST /tools/refund HTTP/1.1\r\nHost: gateway\r\n", "head"],
  ["POST /tools/refund HTTP/1.1\r\n\r\n", "dropped"],
])("after any requests, cut anywhere, %j leaves the state %s", (rest, state) => {
  const holds = (requests, size) => {
    const framing = new RequestFraming();
    for (const { headers } of requests) framing.noteRequest(headers);
    const stream = Buffer.from(requests.map(({ body }) => `POST / HTTP/1.1\r\nA: b\r\n\r\n${body}`).join("") + rest);
    for (let at = 0; at < stream.length; at += size) framing.push(stream.subarray(at, at + size));
    expect(framing.state).toBe(state);
  };
  fc.assert(fc.property(fc.array(request, { maxLength: 4 }), fc.integer({ min: 1, max: 200 }), holds), {
    seed: 21,
    numRuns: 100,
  });
});
