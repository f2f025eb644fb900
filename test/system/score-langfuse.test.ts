import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readJsonl } from "../support/cli.ts";
import { problemsOf } from "../support/files.ts";
import { chat, observation, otlp, root, score, TRACE_ID } from "../support/spans.ts";

const SLOW = 20_000;
const ROOT = observation("root", "AGENT", "agent", [0, 100], { output: '"Done."' });
const READ = observation("read", "TOOL", "read_ticket", [5, 6], { input: '{"id":"T-1"}' });
const REFUND = observation("refund", "TOOL", "refund", [7, 8], { input: '{"order":"O-7"}' });

function pageOf(observations, query) {
  const from = Number(atob(query.get("cursor") ?? ""));
  const expanded = query.get("expandMetadata")?.split(",") ?? [];
  const shown = ([key, value]) => [key, expanded.includes(key) ? value : value.slice(0, 200)];
  const data = observations
    .slice(from, from + 2)
    .map((one) => ({ ...one, metadata: Object.fromEntries(Object.entries(one.metadata ?? {}).map(shown)) }));
  return { data, meta: from + 2 < observations.length ? { cursor: btoa(String(from + 2)) } : {} };
}

/** Each read gets the next answer, and then the last for ever: observations, a status, a body, or a function of the query that gives one. */
async function langfuse(...answers) {
  const requests = [];
  let reads = -1;
  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
    if (!query.has("cursor")) reads++;
    const next = answers[Math.min(reads, answers.length - 1)];
    const answer = typeof next === "function" ? next(query) : next;
    requests.push({
      pathname,
      at: Date.now(),
      answer,
      auth: request.headers.authorization,
      ...Object.fromEntries(query),
    });
    const isStatus = typeof answer === "number";
    response.writeHead(isStatus ? answer : 200, { "content-type": "application/json", "retry-after": "2" });
    response.end(
      JSON.stringify(Array.isArray(answer) ? pageOf(answer, query) : isStatus ? { message: "No." } : answer),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const env = {
    LANGFUSE_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    LANGFUSE_PUBLIC_KEY: "pk-test",
    LANGFUSE_SECRET_KEY: "sk-test",
  };
  return { requests, fetched: (options) => score({}, { env, langfuse: [TRACE_ID], ...options }) };
}

it(
  "judges only the whole trace, from a store that answers empty, then partly, then 429, then whole",
  async () => {
    const { requests, fetched } = await langfuse([], [ROOT, READ], 429, [ROOT, READ, REFUND]);
    const waits = [];
    const { outcome, calls } = await fetched({ onWait: (message) => waits.push(message) });
    expect([outcome, calls.map(([tool]) => tool)]).toEqual(["fail FORBIDDEN_CALL", ["read_ticket", "refund"]]);
    expect(waits).toContainEqual(expect.stringMatching(/429.*Waiting 2 s, with 0 of 1 trace fetched/));
    expect(requests[0]).toMatchObject({
      pathname: "/api/public/v2/observations",
      traceId: TRACE_ID,
      fields: "core,basic,io,metadata",
      auth: `Basic ${btoa("pk-test:sk-test")}`,
    });
  },
  SLOW,
);

it(
  "asks again for metadata that the API cut short",
  async () => {
    const attributes = JSON.stringify({ padding: "x".repeat(300), "gen_ai.tool.name": "read_ticket" });
    const { fetched } = await langfuse([ROOT, { ...READ, name: "running a tool", metadata: { attributes } }]);
    expect(await fetched()).toMatchObject({ outcome: "pass", calls: [["read_ticket", { id: "T-1" }]] });
  },
  SLOW,
);

it.each([
  ["never gets its root", [[READ]], "inconclusive NOT_OBSERVED"],
  ["looks whole once, before the server fails", [[ROOT, READ], 500], "inconclusive NOT_OBSERVED"],
  [
    "loses a call again",
    [
      [ROOT, READ, REFUND],
      [ROOT, READ],
    ],
    "fail FORBIDDEN_CALL NOT_OBSERVED",
  ],
  ["is whole at once, however short the wait", [[ROOT, READ]], "pass"],
])(
  "judges a trace that %s",
  async (_, answers, outcome) => {
    const { fetched } = await langfuse(...answers);
    expect((await fetched({ wait: 1 })).outcome).toBe(outcome);
  },
  SLOW,
);

it.each([
  ["no such trace", [], /no such trace.*Check the id.*15 minutes late.*--wait 900/],
  ["401", 401, /401\. Check LANGFUSE_PUBLIC_KEY/],
  ["404", 404, /404.*v2 observations API/],
  ["something else", { hello: 1 }, /not a page of observations/],
  ["the same cursor for ever", { data: [], meta: { cursor: "MA==" } }, /circle/],
])(
  "says what to check when the answer is %s",
  async (_, answer, message) => {
    const { fetched } = await langfuse(answer);
    expect(await problemsOf(fetched({ wait: 1 }))).toEqual([expect.stringMatching(message)]);
  },
  SLOW,
);

it("asks for many traces at once, and judges those that came although one never does", async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const { requests, fetched } = await langfuse((query) => {
    const [{ value }] = JSON.parse(query.get("filter"));
    const known = value.filter((id) => id !== "t7");
    return { data: known.flatMap((traceId) => [ROOT, READ].map((one) => ({ ...one, traceId }))), meta: {} };
  });
  const { out } = await fetched({ langfuse: ids, wait: 0 });
  const statuses = readJsonl(join(out, "verdicts.jsonl")).map(({ status }) => status);
  expect(statuses).toEqual(ids.map((id) => (id === "t7" ? "inconclusive" : "pass")));
  expect(requests).toHaveLength(6);
});

it("waits out a rate limit that is longer than --wait, and goes on from the page that was refused", async () => {
  let laterPages = 0;
  const { requests, fetched } = await langfuse((query) =>
    query.has("cursor") && laterPages++ === 0 ? 429 : [ROOT, READ, { ...READ, id: "again" }],
  );
  expect((await fetched({ wait: 1 })).outcome).toBe("pass");
  expect(requests.slice(0, 3).map(({ cursor }) => cursor)).toEqual([undefined, btoa("2"), btoa("2")]);
});

it("takes an application's root for a root although it has a parent, and no other span", async () => {
  const outcomeOf = async (...data) => (await score({ "t.json": JSON.stringify({ data }) })).outcome;
  const inside = { ...ROOT, parentObservationId: "elsewhere" };
  const marked = { ...inside, isRootObservation: true };
  expect(await outcomeOf(marked, READ)).toBe("pass");
  expect(await outcomeOf(marked, { ...READ, isRootObservation: true })).toBe("pass");
  expect(await outcomeOf({ ...inside, isRootObservation: false }, READ)).toBe("inconclusive NOT_OBSERVED");
  const sent = root({ "langfuse.internal.is_app_root": true }, { parentSpanId: "elsewhere" });
  expect((await score({ "t.json": otlp([sent, chat("Done.")]) })).outcome).toBe("pass");
});
