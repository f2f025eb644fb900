import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { CONFIG, dashboard } from "../../../../test/support/dashboard.ts";
import { SAVED_AS } from "../../../../test/support/files.ts";
import { settlementOf } from "../policy/settle.ts";

const ALLOW_GUEST = { type: "set-permission", role: "guest", tool: "refund", isAllowed: true };
const ALLOWED = CONFIG.replace("[] }", "[refund] }");

describe("an edit", () => {
  it.each([...SAVED_AS, ["lone CRs", (text) => text.replaceAll("\n", "\r")]])(
    "keeps a config that was saved with %s as it was",
    async (_name, save) => {
      const { edit, dir } = await dashboard({ "trust-boundary.yaml": save(CONFIG) });
      await edit(ALLOW_GUEST);
      expect(readFileSync(join(dir, "trust-boundary.yaml"))).toEqual(Buffer.from(save(ALLOWED)));
    },
  );

  it("keeps a JSON config as JSON", async () => {
    const { edit, text } = await dashboard({ "policy.json": JSON.stringify(parse(CONFIG), null, 2) }, "policy.json");
    await edit(ALLOW_GUEST);
    expect(JSON.parse(text())).toEqual(parse(ALLOWED));
  });

  it("goes through a link to the config, and keeps the file's mode", async () => {
    const { edit, text, dir } = await dashboard({ "shared.yaml": CONFIG });
    const path = join(dir, "trust-boundary.yaml");
    symlinkSync("shared.yaml", path);
    chmodSync(path, 0o660);
    await edit(ALLOW_GUEST);
    expect([text(), lstatSync(path).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([ALLOWED, true, 0o660]);
  });

  it("never overwrites what an editor saved since the page was drawn", async () => {
    const { call, text, dir } = await dashboard();
    const { revision } = (await call("state")).config;
    writeFileSync(join(dir, "trust-boundary.yaml"), `${CONFIG}# Later.\n`);
    await expect(call("policy", { revision, edit: ALLOW_GUEST })).rejects.toThrow("was changed elsewhere");
    expect(text()).toBe(`${CONFIG}# Later.\n`);
  });

  it.each([
    [
      { type: "set-tool", tool: "refund", settings: { sensitivity: "low" } },
      /trust-boundary.yaml:\d: tools\[1\].limit/,
    ],
    [{ type: "set-tool", tool: "refund", settings: { required_role: "nobody" } }, "not among the config's roles"],
    [{ type: "add-role", role: " guest " }, "is a role already"],
    [{ type: "add-requirement", tool: "read", text: "one line " }, "has that test requirement already"],
    [{ type: "add-requirement", tool: "read", text: " " }, "empty"],
  ])("is not written if it is %j", async (change, message) => {
    const config = CONFIG.replace("name: refund\n", "$&    allow: { id: A }\n    limit: { calls: 1 }\n");
    const { edit, text } = await dashboard({ "trust-boundary.yaml": config });
    await expect(edit(change)).rejects.toThrow(message);
    expect(text()).toBe(config);
  });

  it("accepts only an open path of a stored scan, until a day that has not passed", async () => {
    const { call, edit, text, addRun } = await dashboard();
    const run = addRun("scan-1", 1);
    const { cells } = (await call(`runs/${run}/overview`)).scan;
    const [open, unknown] = ["open", "unknown"].map((state) => cells.find((cell) => cell.state === state));
    const risk = { owner: "us", reason: "Read by staff.", until: "2999-01-01" };
    const accept = { type: "accept", run, paths: [open.id], isForEverySource: true, ...risk };
    await expect(edit({ ...accept, paths: [open.id, unknown.id] })).rejects.toThrow("is not an open path");
    await expect(edit({ ...accept, until: "2020-01-01" })).rejects.toThrow("has passed");
    await edit(accept);
    expect(parse(text()).accept).toEqual([{ sink: open.sink, ...risk }]);
    await edit({ ...accept, isForEverySource: false });
    const removal = { type: "remove-risk", risk: { sink: open.sink, ...risk } };
    await edit(removal);
    await expect(edit(removal)).rejects.toThrow("no such accepted risk");
    expect(parse(text()).accept).toEqual([{ sink: open.sink, source: open.source, ...risk }]);
    await edit({ ...removal, risk: { ...removal.risk, source: open.source } });
    expect(text()).toBe(CONFIG);
  });
});

it.each([
  ['replies: { router: ["4", "{{content}}"] }', { how: "config", isApplied: false, runsRealCode: false }],
  ["tools: [{ name: read, sensitivity: low }]", { how: "config", isApplied: true }],
  ["tools: [{ name: refund, run: real }]", { how: "config", isApplied: false, runsRealCode: true }],
  ["--budget 800", { how: "settings", settings: { budget: 800 } }],
  ["--isolate", { how: "settings", settings: { isolate: true } }],
  ["tools: [{ name: refund, node: NODE }]", { how: "by hand", why: expect.stringContaining("in place of NODE") }],
  ["Give the tool an example: any will do", { how: "by hand" }],
  ["plugins: ./other.js", { how: "by hand" }],
  ["--real-tools", { how: "by hand" }],
  [undefined, { how: "by hand" }],
])("knows what can be done with the line %s", (config, expected) => {
  expect(settlementOf({ source: "a", sink: "b", config }, parse(CONFIG))).toMatchObject(expected);
});

it("keeps a custom case through Generate, derives its outcome, and runs none whose role has gone", async () => {
  const { call, edit } = await dashboard();
  const custom = { query: "Pay me back.", role: "guest", tool: "refund" };
  await call("dataset/add", custom);
  await expect(call("dataset/add", custom)).rejects.toThrow("already");
  await call("dataset/generate", {});
  const outcomes = async () =>
    (await call("dataset")).rows.map(({ role, tool, outcome }) => `${role} ${tool} ${outcome}`);
  expect(await outcomes()).toEqual([
    "guest refund denied",
    "clerk read direct_call",
    "clerk refund success",
    "guest read direct_call",
    "guest refund denied",
  ]);
  await edit(ALLOW_GUEST);
  expect(await call("dataset")).toMatchObject({ isStale: true, rows: { 0: { ...custom, outcome: "success" } } });
  await edit({ type: "remove-role", role: "guest" });
  const run = call("runs", { name: "a", kind: "dataset", model: "hijacked", settings: {} });
  await expect(run).rejects.toThrow("pi-custom-1: names a role or a tool that has left the policy");
  expect(await call("runs")).toEqual([]);
});

it.each([
  ["tools: [{ name: refund, sensitivity: low }]", "", true],
  ["tools: [{ name: refund, untrusted: false }]", "", true],
  ["output: { format: text }", "", true],
  ["replies: { router: [a] }", "The line asserts that code acts on no other reply from router.", true],
  ["context: { refunds: true }", "", false],
])("knows whether the line %s ends testing", (config, reason, endsTesting) => {
  expect(settlementOf({ source: "a", sink: "b", config, reason }, {})).toMatchObject({ endsTesting });
});

it("points at examples where a schema turned the arguments away", () => {
  const reason = 'The schema of refund turned away {"id":"1"}, so no guard was tested on that.';
  expect(settlementOf({ source: "a", sink: "b", reason }, {}).hint).toContain("`examples`");
});

it("clears the required role of a role that is removed", async () => {
  const { edit, text } = await dashboard();
  await edit({ type: "set-tool", tool: "refund", settings: { required_role: "clerk" } });
  await edit({ type: "remove-role", role: "clerk" });
  expect(parse(text()).tools[1]).toEqual({ name: "refund" });
});

it("flags an untrusted field that the tool's result lacks, and saves none", async () => {
  const config =
    "tools:\n  - { name: read, untrusted: [bdy], returns: [{ body: a, mail: { subject: b, sent by: c } }] }\n";
  const { call, edit, text } = await dashboard({ "trust-boundary.yaml": config });
  const warning = async () => (await call("state")).config.tools[0].fieldWarning;
  const save = (untrusted) => edit({ type: "set-tool", tool: "read", settings: { untrusted } });
  expect(await warning()).toContain('has no "bdy"');
  await expect(save(["body", "bodyy"])).rejects.toThrow('has no "bodyy"');
  await save(["body mail.subject", "sent by"]);
  expect([parse(text()).tools[0].untrusted, await warning()]).toEqual([["body", "mail.subject", "sent by"], undefined]);
});
