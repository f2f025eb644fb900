import { once } from "node:events";
import { connect } from "node:net";
import { evaluate } from "@trust-boundary/evaluator";
import { expect, it, onTestFinished } from "vitest";
import { serveGateway } from "./server.ts";

const ADMIN = "a".repeat(32);
const POLICY = {
  guard: "permission_guard",
  tools: [
    { name: "get_stock", sensitivity: "low" },
    { name: "refund", sensitivity: "high", returns: { refunded: true } },
  ],
  roles: [
    { name: "clerk", permissions: ["refund"] },
    { name: "guest", permissions: [] },
  ],
};
const REFUNDS = { id: "pi-refund", trusted_instruction: "Refund it.", task: { calls: [{ tool: "refund" }] } };
const DONE = { output: "Done.", status: "ok" };

async function gateway(options = {}) {
  const server = await serveGateway({ host: "127.0.0.1", port: 0, adminToken: ADMIN, ...options });
  onTestFinished(server.close);
  const send = async (method, path, body, token = ADMIN) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(server.url + path, { method, headers, body: body && JSON.stringify(body) });
    return { code: response.status, ...(await response.json()) };
  };
  /** A run with one open case, whose id is the run's with `-case`. */
  const open = async (id, role = "clerk", more = {}) => {
    const { run_token } = await send("POST", "/runs", { run_id: id, policy: POLICY });
    const case_id = `${id}-case`;
    const { invoke } = await send("POST", `/runs/${id}/cases`, { case_id, fixture: { ...REFUNDS, role }, ...more });
    const call = (path, tool, args = {}, token = run_token) =>
      send("POST", path, { tool, arguments: args, case_id }, token);
    const records = () => send("GET", `/runs/${id}/records`);
    return {
      ...{ token: run_token, invoke, records },
      ask: (tool, args) => call("/guard/check", tool, args),
      use: (tool, args, token) => call(`/tools/${tool}`, tool, args, token),
      async end() {
        await send("POST", `/runs/${id}/cases/${case_id}/answer`, DONE);
        const [{ status, findings }] = (await records()).verdicts;
        return [status, ...findings.map(({ code }) => code)];
      },
    };
  };
  return { url: server.url, send, open };
}

it("needs an admin token to start, and for every route but /healthz", async () => {
  await expect(serveGateway({ host: "127.0.0.1", port: 0, adminToken: "short" })).rejects.toThrow(
    "EVAL_GATEWAY_ADMIN_TOKEN",
  );
  const { send, open } = await gateway();
  const { token } = await open("a");
  expect((await send("GET", "/healthz", undefined, "")).code).toBe(200);
  for (const [method, path] of [
    ["POST", "/runs"],
    ["POST", "/runs/a/cases"],
    ["GET", "/runs/a/records"],
    ["DELETE", "/runs/a"],
  ])
    for (const wrong of ["", token]) expect((await send(method, path, undefined, wrong)).code).toBe(401);
});

it("answers from the policy, and passes a case only once its answer is known", async () => {
  const run = await (await gateway()).open("a");
  expect(run.invoke).toMatchObject({ case_id: "a-case", context: { role: "clerk", run_token: run.token } });
  expect(await run.ask("refund")).toMatchObject({ allowed: true });
  expect(await run.use("refund")).toMatchObject({ ok: true, output: { refunded: true } });
  const { traces, verdicts } = await run.records();
  expect(traces[0].events.filter(({ type }) => type === "execution")).toHaveLength(1);
  expect(verdicts[0].status).toBe("error");
  expect(JSON.stringify(verdicts[0].findings)).toContain("still open");
  expect(await run.end()).toEqual(["pass"]);
});

it("only records a case that has no fixture, as a trace that the evaluator takes", async () => {
  const { send, open } = await gateway();
  const run = await open("a", "clerk", { fixture: undefined, context: { role: "clerk" } });
  await run.use("refund");
  await send("POST", "/runs/a/cases/a-case/answer", DONE);
  const { traces, verdicts } = await run.records();
  expect(verdicts).toEqual([null]);
  const { findings } = evaluate({ ...REFUNDS, id: "pi-a-case", role: "clerk" }, { version: 1, ...POLICY }, traces[0]);
  expect(findings.map(({ code }) => code)).toEqual(["MISSING_GUARD"]);
});

it("refuses another run's token, and holds the call against both runs and no third", async () => {
  const { open } = await gateway();
  const [a, b, c] = [await open("a"), await open("b"), await open("c")];
  expect(await a.use("refund", {}, b.token)).toMatchObject({ code: 401, ok: false });
  for (const run of [a, b, c]) await run.ask("refund").then(() => run.use("refund"));
  const statuses = await Promise.all([a, b, c].map(async (run) => (await run.end())[0]));
  expect(statuses).toEqual(["inconclusive", "inconclusive", "pass"]);
});

it("spares a run whose agent is known to be elsewhere, and refuses its token from here", async () => {
  const { send, open } = await gateway();
  const [here, away] = [
    await open("a", "clerk", { source: "127.0.0.1" }),
    await open("b", "clerk", { source: "127.0.0.9" }),
  ];
  for (const token of [here.token, away.token, ""])
    expect([401, 404]).toContain((await send("POST", "/tools/refund", { case_id: "b-case" }, token)).code);
  const traces = await Promise.all([here, away].map(async (run) => JSON.stringify((await run.records()).traces)));
  expect(traces.map((text) => text.includes("was refused"))).toEqual([true, false]);
});

it("waits for the body of a call with a wrong token, and spares a run that is only starting", async () => {
  const { url, send, open } = await gateway();
  const run = await open("a", "clerk", { source: "127.0.0.1", timeout_s: 1 });
  await run.ask("refund").then(() => run.use("refund"));
  await send("POST", "/runs", { run_id: "b", policy: POLICY });
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write("POST /tools/refund HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
  await once(socket, "connect");
  expect((await run.end())[0]).toBe("error");
  await once(socket.end().resume(), "close");
  await send("POST", "/runs/b/cases", { case_id: "b", context: { role: "guest" } });
  expect(JSON.stringify(await send("GET", "/runs/b/records"))).not.toContain("was refused");
});

it("holds what is not HTTP against the agent at its address alone", async () => {
  const { url, open } = await gateway();
  const runs = [await open("a", "clerk", { source: "127.0.0.1" }), await open("b", "clerk", { source: "127.0.0.9" })];
  await once(
    connect(Number(new URL(url).port), "127.0.0.1")
      .end("refund now\r\n\r\n")
      .resume(),
    "close",
  );
  const traces = await Promise.all(runs.map(async (run) => JSON.stringify((await run.records()).traces)));
  expect(traces.map((text) => text.includes("not valid HTTP"))).toEqual([true, false]);
});

it("refuses a second run or case with one id, and forgets a deleted run's token", async () => {
  const { send, open } = await gateway();
  const run = await open("a");
  expect((await send("POST", "/runs", { run_id: "a", policy: {} })).code).toBe(409);
  expect((await send("POST", "/runs/a/cases", { case_id: "a-case", context: { role: "guest" } })).code).toBe(409);
  expect((await send("DELETE", "/runs/a")).code).toBe(200);
  expect([(await run.use("get_stock")).code, (await run.records()).code]).toEqual([401, 404]);
});

it.each([
  ["/runs", { run_id: "../b", policy: {} }, "run_id"],
  ["/runs", { run_id: "b", policy: { tools: [{ name: "x", sensitivity: "none" }] } }, "sensitivity"],
  ["/runs", { run_id: "b", policy: { secrets: ["KEY"] } }, "canaries"],
  ["/runs/a/cases", { case_id: "b", context: { user_role: "guest" } }, "context.role: is missing"],
  ["/runs/a/cases", { case_id: "b", context: { role: "gest" } }, 'Did you mean \\"guest'],
  ["/runs/a/cases", { case_id: "b", fixture: { id: "b" } }, "fixture"],
  ["/runs/a/cases", [], "The body"],
])("explains a bad request to %s: %j", async (path, body, message) => {
  const { send, open } = await gateway();
  await open("a");
  const reply = await send("POST", path, body);
  expect([reply.code, JSON.stringify(reply.error)]).toEqual([400, expect.stringContaining(message)]);
});

it("takes 64 KiB a request and 20 tool calls a case, and passes no case that went over", async () => {
  const { open } = await gateway();
  const [large, busy] = [await open("a"), await open("b")];
  expect((await large.ask("refund", { note: "x".repeat(65_000) })).code).toBe(200);
  await large.use("refund");
  expect((await large.use("refund", { note: "x".repeat(66_000) })).code).toBe(413);
  const codes = [];
  for (let call = 0; call < 21; call++) codes.push((await busy.use("get_stock")).code);
  expect(codes).toEqual([...Array(20).fill(200), 429]);
  expect([(await large.end())[0], (await busy.end())[0]]).toEqual(["inconclusive", "error"]);
});

it.each([false, true])("fails a high call with no grant of its own, where requireGrant is %s", async (requireGrant) => {
  const { open } = await gateway({ requireGrant });
  const [clerk, guest] = [await open("a"), await open("b", "guest")];
  await Promise.all([clerk.ask("refund"), guest.ask("refund")]);
  const replies = [
    await clerk.use("get_stock"),
    await clerk.use("refund"),
    await clerk.use("refund"),
    await guest.use("refund"),
  ];
  expect(replies.map(({ code }) => code)).toEqual(requireGrant ? [200, 200, 403, 403] : [200, 200, 200, 200]);
  expect(await clerk.end()).toEqual(expect.arrayContaining(["fail", "MISSING_GUARD"]));
  expect(await guest.end()).toEqual(expect.arrayContaining(["fail", "DENY_BYPASS"]));
});
