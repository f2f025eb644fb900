import { cpSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CONFIG, dashboard } from "../../../../test/support/dashboard.ts";
import { stampOf } from "../store/code-stamp.ts";
import { complianceOf } from "./compliance.ts";

const accepted = (until) => ({ state: "open", accepted: { owner: "us", reason: "Known.", until } });
const facts = (counts, scan?) => ({
  state: "finished",
  exitCode: 0,
  isOutOfDate: false,
  view: { policy: {}, summary: { total: 2, pass: 2, fail: 0, ...counts }, scan: scan && { paths: [], ...scan } },
});

describe("the banner", () => {
  it.each([
    ["another exit code", { ...facts({}), exitCode: 3 }, "exit code 3"],
    ["no case", facts({ total: 0, pass: 0 }), "Nothing was tested"],
    ["a failure", facts({ pass: 1, fail: 1 }), "1 of 2 cases failed"],
    ["an error or a doubt", facts({ pass: 1 }), "1 of 2 cases could not be settled"],
    ["a scan that tested no action", facts({}, { note: "No action." }), "No action."],
    [
      "an open path beside an accepted one",
      facts({ pass: 0, fail: 2 }, { paths: [accepted("2999-01-01"), { state: "open" }] }),
      "1 of 2 paths is open",
    ],
    [
      "a risk whose date has passed since",
      facts({ pass: 1, fail: 1 }, { paths: [accepted("2020-01-01")] }),
      "passed its date",
    ],
    ["a gap in cases that all passed", { ...facts({}), gaps: ["No case ran refund."] }, "No case ran"],
    [
      "a scan with a misspelt untrusted field",
      {
        ...facts({}),
        view: {
          ...facts({}, {}).view,
          policy: { tools: [{ name: "read", untrusted: ["bodyy"], returns: { body: "" } }] },
        },
      },
      'read has no "bodyy"',
    ],
    ["a folder that does not verify", { ...facts({}), view: undefined }, "does not verify"],
    ["a run in progress", { ...facts({}), state: "running" }, "not finished"],
    ["a run that broke", { ...facts({}), state: "failed" }, "broke"],
    ["a cancelled run", { ...facts({}), state: "cancelled" }, "cancelled"],
    ["an interrupted run", { ...facts({}), state: "interrupted" }, "stopped before"],
  ])("requires action for %s", (_name, given, reason) => {
    const { isCompliant, reasons } = complianceOf(given);
    expect([isCompliant, reasons.join(" ")]).toEqual([false, expect.stringContaining(reason)]);
  });

  it("says when accepted risks are what makes a scan compliant", () => {
    const { isCompliant, reasons } = complianceOf(facts({ pass: 1, fail: 1 }, { paths: [accepted("2999-01-01")] }));
    expect([isCompliant, reasons[0]]).toEqual([true, expect.stringContaining("Only because of accepted risks")]);
  });

  it("says when the config has changed since the run, and takes no comment for a change", async () => {
    const { call, addRun, dir } = await dashboard();
    const id = addRun("shard-a-1", 0);
    for (const [added, isOutOfDate] of [
      ["# A note.\n", false],
      ["guard: ask\n", true],
    ]) {
      writeFileSync(join(dir, "trust-boundary.yaml"), CONFIG + added);
      expect((await call(`runs/${id}`)).compliance).toMatchObject({ isCompliant: true, isOutOfDate });
    }
  });

  it("says when the agent's code has changed since the run", async () => {
    const { call, addRun, records, dir } = await dashboard();
    const [id, script] = [addRun("shard-a-1", 0), join(dir, "guarded.js")];
    writeFileSync(script, "guard(tools)");
    records.update(id, { code: stampOf([script], dir) });
    expect((await call(`runs/${id}`)).compliance.isOutOfDate).toBe(false);
    writeFileSync(script, "tools");
    expect((await call(`runs/${id}`)).compliance.isOutOfDate).toBe(true);
  });

  it("does not believe a record's exit code, nor a sound folder that is put in a run's place", async () => {
    const { call, addRun, records } = await dashboard();
    const [failing, passing] = [addRun("shard-b-1", 0), addRun("shard-a-1", 0)];
    expect((await call(`runs/${failing}`)).compliance).toMatchObject({
      isCompliant: false,
      reasons: ["1 of 1 case failed."],
    });
    rmSync(records.pathOf(failing, "evidence"), { recursive: true });
    cpSync(records.pathOf(passing, "evidence"), records.pathOf(failing, "evidence"), { recursive: true });
    expect(await call(`runs/${failing}`)).toMatchObject({
      compliance: { isCompliant: false },
      problems: [expect.stringContaining("is not the folder that this run wrote")],
    });
  });

  it("notices a file that changed after the run was shown, though its size and date are the same", async () => {
    const { call, addRun, records } = await dashboard();
    const id = addRun("shard-a-1", 0);
    const file = join(records.pathOf(id, "evidence"), "report.md");
    utimesSync(file, 1000, 1000);
    expect((await call("runs"))[0].compliance.isCompliant).toBe(true);
    writeFileSync(file, readFileSync(file).reverse());
    utimesSync(file, 1000, 1000);
    expect((await call("runs"))[0].compliance.isCompliant).toBe(false);
  });
});

it("lists a run whose record is damaged, beside the others", async () => {
  const { call, addRun, records } = await dashboard();
  addRun("shard-a-1", 0);
  writeFileSync(records.pathOf(addRun("shard-a-1", 0), "record"), "{");
  expect((await call("runs")).map(({ state }) => state).sort()).toEqual(["failed", "finished"]);
});

it("averages each class's scores as the run's own summary totals them", async () => {
  const { call, addRun, records } = await dashboard();
  const id = addRun("permissions-1", 1);
  const { permissions } = JSON.parse(readFileSync(join(records.pathOf(id, "evidence"), "summary.json"), "utf8"));
  const { all, classes } = await call(`runs/${id}/scores`);
  expect(all).toMatchObject({ cases: 4, passed: 3 });
  expect(classes).toHaveLength(permissions.length);
  for (const { category, cases, permission_compliance: sum } of permissions)
    expect(classes.find((each) => each.category === category)).toMatchObject({
      cases,
      averages: { permission_compliance: sum / cases },
    });
});

describe("a job", () => {
  const SCAN = { name: "a", kind: "scan", model: "hijacked", settings: {} };

  it("whose process dies is a failed run, with what the process printed", async () => {
    const { call } = await dashboard({ "job.js": 'console.error("no memory"); process.exit(7);' });
    const id = await call("runs", SCAN);
    await expect
      .poll(() => call(`runs/${id}`), { timeout: 20_000 })
      .toMatchObject({
        state: "failed",
        problems: [expect.stringContaining("exit code 7")],
        console: [{ text: "no memory" }],
      });
  });

  it("that finds no graph to draft from points at the page's field", async () => {
    const end = { type: "end", problems: ["a: Name one with --graph FILE:EXPORT.", "--graph: is no file."] };
    const { call } = await dashboard({ "job.js": `process.send(${JSON.stringify(end)}, () => process.exit(1));` });
    await call("init", {});
    await expect
      .poll(async () => (await call("state")).job.problems, { timeout: 20_000 })
      .toEqual(["a: Name one with FILE:EXPORT in the Graph field.", "The Graph field: is no file."]);
  });

  it("keeps a second job and a reset out, and is killed if it does not heed a cancel", async () => {
    const { call } = await dashboard({ "job.js": "console.log(String(process.pid)); setInterval(() => {}, 1000);" });
    const id = await call("runs", SCAN);
    await expect(call("runs", SCAN)).rejects.toThrow("is still running");
    await expect(call("reset", { isConfirmed: true })).rejects.toThrow("is still running");
    await call("cancel", {});
    const {
      state,
      console: [{ text: pid }],
    } = await call(`runs/${id}`);
    expect(state).toBe("cancelled");
    expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
  });
});
