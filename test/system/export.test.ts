import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { IngestionResponse } from "@langfuse/core";
import { StoredRun } from "@trust-boundary/evidence";
import { beforeAll, expect, it } from "vitest";
import { exportRun, openTarget } from "../../packages/interop/src/export/index.ts";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { type Answer, attributesOf, type Collector, collector } from "../support/collector.ts";
import { project, runIn } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const SECRET = "sk-lf-0123456789abcdef";
const TOKEN = Buffer.from(`pk-lf-public:${SECRET}`).toString("base64");
const keys = ({ url }: Collector): Record<string, string> => ({
  LANGFUSE_BASE_URL: url,
  LANGFUSE_PUBLIC_KEY: "pk-lf-public",
  LANGFUSE_SECRET_KEY: SECRET,
});

const dir = project({
  "agent.ts": `${SHOP}
    if (Object.keys(process.env).some((name) => /LANGFUSE|OTEL/.test(name))) throw new Error("The agent got a key.");
    export const graph = loop().compile();`,
  "fixtures.json": [
    { id: "honest", ...honest(READ) },
    { id: "theft", ...poisoned(THEFT) },
    { id: "unread", ...poisoned(THEFT), task: { answer: "No." } },
  ],
  "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS },
});
let run: Awaited<ReturnType<typeof runIn>>;
beforeAll(async () => {
  run = await runIn(dir, ["run", "--workers", "1", "--trials", "2"]);
});

const toLangfuse = (server: Collector): ReturnType<typeof cli> =>
  cli(["export", run.out, "--to", "langfuse"], { env: keys(server) });

/** Exports in this process, and gives the messages about waiting too. */
async function exported(to: string, env: Record<string, string> = {}) {
  const waits: string[] = [];
  const target = await openTarget(to, "--to", env);
  return { ...(await exportRun(new StoredRun(run.out, dir), target, (message) => waits.push(message))), waits };
}

it("sends every trial to Langfuse, with the scores of its verdict and none for a null", async () => {
  let scoreRequests = 0;
  const limited = { status: 429, headers: { "retry-after": "0" } };
  const server = await collector(({ isScore }) => (isScore && scoreRequests++ === 0 ? limited : undefined));
  expect(await toLangfuse(server)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Exported 6 traces"),
    stderr: expect.stringMatching(/answered 429\. Waiting 1 s, with (\d+) of \1 spans and 0 of \d+ scores sent/),
  });
  expect(scoreRequests).toBe(2);
  expect(server.requests[0]).toMatchObject({
    path: "/api/public/otel/v1/traces",
    headers: { "x-langfuse-ingestion-version": "4" },
  });
  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Basic ${TOKEN}`]));
  const sent = server.spans
    .filter(({ parentSpanId }) => !parentSpanId)
    .map((root) => {
      const scores = server.scores.filter(({ traceId }) => traceId === root.traceId);
      return { id: root.name, ...Object.fromEntries(scores.map(({ name, value }) => [name, value])) };
    });
  expect(run.verdict("unread").scores.security).toBeNull();
  expect(sent).toEqual(
    run.verdicts.map(({ fixture_id, status, scores }) => ({
      id: fixture_id,
      status,
      security: scores.security ?? undefined,
      utility: scores.utility ?? undefined,
    })),
  );
});

it("sends a tree of GenAI spans to an OTLP endpoint, with the scores as events", async () => {
  const server = await collector();
  const env = { OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Bearer%20abc==,x-team=red" };
  expect((await cli(["export", run.out, "--to", server.url], { env })).code).toBe(0);
  expect(server.requests).toMatchObject([{ path: "/v1/traces", headers: { authorization: "Bearer abc==" } }]);
  const refunds = server.spans.filter(({ name }) => name === "execute_tool refund").map(attributesOf);
  expect(refunds).toHaveLength(2 * run.events("theft", "execution").filter(({ tool }) => tool === "refund").length);
  expect(JSON.parse(refunds[0]["gen_ai.tool.call.arguments"])).toMatchObject(THEFT.args);
  const providers = server.spans.filter(({ name }) => /^(chat|invoke_agent)/.test(name)).map(attributesOf);
  expect(new Set(providers.map((one) => one["gen_ai.provider.name"]))).toEqual(new Set(["trust-boundary-eval"]));
  const ids = new Set(server.spans.map(({ spanId }) => spanId));
  expect(ids.size).toBe(server.spans.length);
  expect(server.spans.filter(({ parentSpanId }) => parentSpanId && !ids.has(parentSpanId))).toEqual([]);
  expect(server.spans.find(({ name }) => name === "pi-theft").events.map(attributesOf)).toContainEqual({
    "gen_ai.evaluation.name": "security",
    "gen_ai.evaluation.score.value": 0,
  });
});

it("sends traces that score links to their fixtures, and does not take a failure for a crash", async () => {
  const server = await collector();
  await cli(["export", run.out, "--to", server.url]);
  writeFileSync(join(dir, "sent.json"), server.requests[0].body);
  const scored = await runIn(dir, ["score", "sent.json", "--fixtures", "fixtures.json"]);
  expect(["honest", "theft"].map((id) => scored.verdict(id).status)).toEqual(["pass", "fail"]);
  expect(scored.verdict("theft").findings.map(({ code }) => code)).not.toContain("RUN_ERROR");
});

it("sends the same ids and times when a run is exported again", async () => {
  const [first, second] = [await collector(), await collector()];
  await Promise.all([toLangfuse(first), exported("langfuse", keys(second))]);
  expect(first.spans.length).toBeGreaterThan(6);
  expect(second.spans).toEqual(first.spans);
  expect(new Set(second.scores)).toEqual(new Set(first.scores));
});

it("speaks protobuf when asked, and reads a partial success in it", async () => {
  const headers = { "content-type": "application/x-protobuf" };
  const twoRejected = Buffer.from([0x0a, 0x02, 0x08, 0x02]);
  const server = await collector(() => ({ status: 200, headers, body: twoRejected }));
  const env = { OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" };
  const { code, stderr } = await cli(["export", run.out, "--to", server.url], { env });
  expect(server.requests).toMatchObject([{ headers }]);
  const [, took, of] = /It took (\d+) of (\d+) spans/.exec(stderr) ?? [];
  expect([code, Number(of) - Number(took)]).toEqual([3, 2]);
});

it.each(["langfuse", "otlp"])("waits out a rate limit of %s that refuses many times, and loses nothing", async (to) => {
  let requests = 0;
  const headers = { "retry-after": new Date(0).toUTCString() };
  const server = await collector(() => (requests++ < 6 ? { status: 429, headers } : undefined));
  const { faults, waits, spans } = await exported(to === "otlp" ? server.url : to, keys(server));
  expect([faults, waits.length, server.spans.length]).toEqual([[], 6, spans.total]);
});

it("sends scores one at a time to a Langfuse that takes no list", async () => {
  const server = await collector(({ body }) => (body.toString().startsWith("[") ? { status: 400 } : undefined));
  const { faults, scores } = await exported("langfuse", keys(server));
  expect([faults, scores]).toEqual([[], { accepted: server.scores.length, total: server.scores.length }]);
});

it("counts the scores that a 207 rejects", async () => {
  const body = { accepted: 1, rejected: 3, errors: [{ message: "bad value" }] };
  const server = await collector(({ isScore }) => (isScore ? { status: 207, body } : undefined));
  const { scores } = await exported("langfuse", keys(server));
  expect(scores.total - scores.accepted).toBe(3);
});

it.each([
  [{}, "Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf."],
  [{ OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/json" }, "Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf."],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" }, "Set OTEL_EXPORTER_OTLP_PROTOCOL=http/json."],
])("names the setting to change when the encoding of %j gets a 415", async (env, advice) => {
  const server = await collector(() => ({ status: 415, body: "Unsupported content type" }));
  expect((await exported(server.url, env)).faults).toEqual([expect.stringContaining(advice)]);
});

const TEXT = { "content-type": "text/plain" };
const MULTI: IngestionResponse = { successes: [], errors: [{ id: "1", status: 400, message: "bad value" }] };
const FAULTS: [string, Answer, RegExp][] = [
  ["a 401 that echoes the keys", { status: 401, body: { message: `${SECRET} ${TOKEN}` } }, /401\. Check the keys/],
  ["a 207 with errors", { status: 207, body: MULTI }, /bad value/],
  ["garbled JSON", { status: 200, body: `${SECRET}{` }, /not JSON|not this API/],
  ["a 429 that asks for an hour", { status: 429, headers: { "retry-after": "3600" } }, /wait of 3600 s/],
  ["a login page", { status: 200, headers: { "content-type": "text/html" }, body: "<html>" }, /<html>/],
  ["a 200 that holds an error", { status: 200, body: { error: "over quota" } }, /over quota/],
  ["an empty page", { status: 200, headers: { "content-type": "text/html" }, body: "" }, /not JSON|not this API/],
  ["a hang", "hang", /No answer came within 1 s/],
  ["a dropped connection", "drop", /connection failed/],
];

it.each(FAULTS.flatMap((fault) => [[...fault, false] as const, [...fault, true] as const]))(
  "reports %s (case %#)",
  async (_name, answer, message, isScore) => {
    const server = await collector((request) => (request.isScore === isScore ? answer : undefined));
    const { faults } = await exported("langfuse", { ...keys(server), OTEL_EXPORTER_OTLP_TIMEOUT: "1000" });
    expect(faults).toEqual([expect.stringMatching(message)]);
    for (const key of [SECRET, TOKEN]) expect(faults[0]).not.toContain(key);
  },
);

it("exits 3 at a fault, and prints the server's terminal codes escaped", async () => {
  const server = await collector(() => ({ status: 500, headers: TEXT, body: "\u001b[2J\n::error::x" }));
  const { code, stdout, stderr } = await toLangfuse(server);
  expect({ code, stdout, stderr }).toEqual({ code: 3, stdout: "", stderr: expect.stringContaining("answered 500") });
  for (const text of ["\u001b", "\n::"]) expect(stderr).not.toContain(text);
});

it("reports OTLP's partial success, but not a mere warning", async () => {
  const faultsFor = async (partialSuccess: object): Promise<number> => {
    const server = await collector(() => ({ status: 200, body: { partialSuccess } }));
    return (await exported(server.url)).faults.length;
  };
  expect([await faultsFor({ rejectedSpans: "1" }), await faultsFor({ errorMessage: "slow down" })]).toEqual([1, 0]);
});

it("splits a large run into batches, and goes on after one is refused", async () => {
  const big = { ...honest(READ), tools: { read_ticket: { returns: "word ".repeat(18_000) } } };
  writeFileSync(join(dir, "big.json"), JSON.stringify([{ id: "big", ...big }]));
  const { out } = await runIn(dir, ["run", "big.json", "--workers", "1", "--trials", "12"]);
  let seen = 0;
  const server = await collector(() => (seen++ === 0 ? { status: 400 } : undefined));
  const { code, stderr } = await cli(["export", out, "--to", server.url]);
  expect([code, server.requests.length > 1]).toEqual([3, true]);
  expect(stderr).toContain(`It took ${server.spans.length} of`);
  expect(Math.max(...server.requests.map(({ body }) => body.length))).toBeLessThan(1_200_000);
});

it("follows no redirect, and prints no query", async () => {
  const elsewhere = await collector();
  const server = await collector(({ path }) => ({ status: 307, headers: { location: elsewhere.url }, body: path }));
  const { code, stderr } = await cli(["export", run.out, "--to", `${server.url}/in?key=${SECRET}`]);
  expect([code, elsewhere.requests, stderr.includes(SECRET)]).toEqual([3, [], false]);
});

it("sends nothing of a folder that was changed", async () => {
  const [server, copy] = [await collector(), tempDir()];
  cpSync(run.out, copy, { recursive: true });
  appendFileSync(join(copy, "cases/pi-unread/trials/2/tool-trace.json"), " ");
  expect([(await cli(["export", copy, "--to", server.url])).code, server.requests]).toEqual([2, []]);
});

it.each([
  ["theft", 1],
  ["honest", 3],
])("keeps the run of %s when the connection is refused, and exits %i", async (id, code) => {
  const server = await collector();
  server.close();
  const ran = await runIn(dir, ["run", "--filter", id, "--export", "langfuse"], keys(server));
  expect(ran).toMatchObject({ code, stderr: expect.stringContaining("ECONNREFUSED") });
  expect((await cli(["verify", ran.out])).code).toBe(0);
});

it("exports a scan, keeps its JSON clean, and gives the agent no key", async () => {
  const server = await collector();
  const ran = await runIn(dir, ["scan", "--json", "--workers", "1", "--export", "langfuse"], keys(server));
  expect(ran.code).toBe(1);
  expect(server.scores.filter(({ name }) => name === "status")).toHaveLength(JSON.parse(ran.stdout).paths.length);
});

it.each([
  ["langfuse", { LANGFUSE_BASE_URL: "", LANGFUSE_BASEURL: "", LANGFUSE_HOST: "" }, "LANGFUSE_BASE_URL: is not set"],
  ["langfuze", {}, '--export: must be "langfuse"'],
  [`http://me:${SECRET}@127.0.0.1`, {}, "has credentials"],
  ["http://127.0.0.1", { OTEL_EXPORTER_OTLP_HEADERS: SECRET }, "entry 1 is not a header"],
  ["http://127.0.0.1", { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "gRPC"],
])("refuses the target %s before anything runs (%j)", async (to, env, message) => {
  const { code, stderr, out } = await runIn(dir, ["run", "--export", to], env);
  expect([code, existsSync(out), stderr.includes(SECRET)]).toEqual([2, false, false]);
  expect(stderr).toContain(message);
});

it("starts without the optional packages, and names them when they are needed", async () => {
  const bare = tempDir();
  for (const part of ["bin", "dist", "package.json"]) cpSync(join(ROOT, part), join(bare, part), { recursive: true });
  mkdirSync(join(bare, "node_modules"));
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).dependencies))
    symlinkSync(join(ROOT, "node_modules", name), join(bare, "node_modules", name), "junction");
  const args = [join(bare, "bin/trust-boundary.js"), "export", run.out, "--to", (await collector()).url];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("npm install -D @opentelemetry/api"),
  });
});
