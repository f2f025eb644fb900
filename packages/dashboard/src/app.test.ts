import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { findFiles } from "@trust-boundary/project";
import { describe, expect, it } from "vitest";
import { CONFIG, dashboard, TOKEN } from "../../../test/support/dashboard.ts";
import { folderWith } from "../../../test/support/files.ts";
import { accessOf } from "./access.ts";
import { serveDashboard } from "./index.ts";
import { DataFolder } from "./store/data-folder.ts";

describe("a request", () => {
  it.each([
    ["no token", { authorization: "" }, 401],
    ["a wrong token", { authorization: `Bearer ${"u".repeat(32)}` }, 401],
    ["a foreign Host", { host: "site.example:4000" }, 403],
    ["a Host that only starts as loopback", { host: "127.0.0.1.site.example" }, 403],
    ["a foreign Origin", { origin: "https://site.example" }, 403],
    ["the Origin of another port", { origin: "http://127.0.0.1:4001" }, 403],
  ])("with %s is refused, and changes nothing", async (_name, headers, status) => {
    const { request, call, text } = await dashboard();
    const { revision } = (await call("state")).config;
    const edit = { revision, edit: { type: "add-role", role: "new" } };
    for (const [path, body] of [["/api/state"], ["/api/runs"], ["/api/policy", edit], ["/other"]])
      expect((await request(path, body, headers)).status).toBe(status);
    expect(text()).toBe(CONFIG);
  });

  it("gets the page only with the token in its address, which opens nothing else", async () => {
    const { request } = await dashboard();
    const get = (path, headers = {}) => request(path, undefined, { authorization: "", ...headers });
    const page = await get(`/?token=${TOKEN}`);
    expect(page.status).toBe(200);
    expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+';/);
    expect((await get("/")).status).toBe(401);
    expect((await get(`/api/state?token=${TOKEN}`)).status).toBe(401);
    expect((await get(`/?token=${TOKEN}`, { host: "site.example" })).status).toBe(403);
  });

  it("finds no file by a path that climbs out, however it is written", async () => {
    const { request, addRun, records, dir } = await dashboard();
    const id = addRun("shard-a-1", 0);
    cpSync(join(records.pathOf(id, "record"), ".."), join(dir, "outside"), { recursive: true });
    expect((await request(`/api/runs/${id}/markdown`)).status).toBe(200);
    for (const up of ["../", "..%2f", "%2e%2e%2f", "%252e%252e%252f", "..%5c", `${id}%2f..%2f..%2f`]) {
      const outside = `${up.repeat(3)}outside`;
      for (const path of [
        `/${up}trust-boundary.yaml`,
        `/api/runs/${outside}/markdown`,
        `/api/runs/${id}/diff?from=${outside}`,
      ])
        expect((await request(path)).status, path).toBe(404);
    }
  });

  it.each(["evidence", "evidence/cases", "evidence/report.md", "run.json", "."])(
    "gets nothing of a run whose %s is a link",
    async (name) => {
      const { call, addRun, data, dir } = await dashboard();
      const id = addRun("shard-a-1", 0);
      const path = join(data.dir, "runs", id, name);
      renameSync(path, join(dir, "outside"));
      symlinkSync(join(dir, "outside"), path);
      await expect(call(`runs/${id}/markdown`)).rejects.toThrow("has no run folder that verifies");
      expect((await call(`runs/${id}`)).compliance.isCompliant).toBe(false);
    },
  );

  it("is refused if its body is too large, or has a key or a value that the route does not take", async () => {
    const { request, text } = await dashboard();
    const setTool = (settings) => ({ revision: "", edit: { type: "set-tool", tool: "refund", settings } });
    const large = await request("/api/policy", setTool({ description: "x".repeat(70_000) }));
    expect(await large.json()).toEqual({ outcome: "refused", problems: ["The body is larger than 64 KiB."] });
    for (const body of [setTool({ run: "real" }), setTool({ sensitivity: "none" }), [], null])
      expect((await request("/api/policy", body)).status).toBe(400);
    expect((await request("/api/reset", {})).status).toBe(400);
    expect(text()).toBe(CONFIG);
  });
});

describe("the server", () => {
  it("refuses a host that is not loopback, before it makes or binds anything", async () => {
    const cwd = folderWith({});
    await expect(serveDashboard({ cwd, host: "site.example", port: 0, data: "data", jobEntry: "" })).rejects.toThrow(
      "--host",
    );
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("listens beyond loopback only with a token that it was given, and prints no such token", async () => {
    expect(() => accessOf("0.0.0.0", undefined)).toThrow("TRUST_BOUNDARY_UI_TOKEN");
    for (const weak of ["short", `${TOKEN}+`]) expect(() => accessOf("0.0.0.0", weak)).toThrow("32 or more");
    expect(accessOf("0.0.0.0", TOKEN)).toEqual({ address: "0.0.0.0", token: TOKEN, isShared: true });

    // Any address but the three usual ones counts as shared, so this one tests it without leaving loopback.
    const host = "127.0.0.2";
    const server = await serveDashboard({ cwd: folderWith({}), host, port: 0, data: "d", jobEntry: "", token: TOKEN });
    const status = (path: string, headers = {}) =>
      new Promise((resolve, reject) => {
        const options = { port: new URL(server.url).port, path, headers: { host: "eval.example", ...headers } };
        httpGet({ host, agent: false, ...options }, (reply) => resolve(reply.resume().statusCode)).on("error", reject);
      });
    const authorization = `Bearer ${TOKEN}`;
    const statuses = await Promise.all([
      status("/"),
      status("/api/marketplace"),
      status(`/?token=${TOKEN}`),
      status("/api/marketplace", { authorization, origin: "https://eval.example" }),
      status("/api/marketplace", { authorization, origin: "https://site.example" }),
    ]);
    await server.close();
    expect(statuses).toEqual([401, 401, 200, 200, 403]);
    expect(server.url).not.toContain(TOKEN);
  });

  it("keeps its default folder out of git and out of the fixtures, and a second server out of it", async () => {
    const cwd = folderWith({ "cases.json": "[]" });
    const options = { cwd, host: "localhost", port: 0, data: ".trust-boundary", jobEntry: "" };
    const server = await serveDashboard(options);
    const second = await serveDashboard(options).catch((error) => error);
    await server.close();
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{43}$/);
    expect(second.message).toContain("is in use by another dashboard");
    expect(existsSync(join(cwd, ".trust-boundary/dashboard/.gitignore"))).toBe(true);
    expect((await findFiles([".", "**/*.json"], cwd)).files.map(({ path }) => path)).toEqual([join(cwd, "cases.json")]);
  });

  it("leaves alone a folder that it did not make, or that a later release did", () => {
    const later = JSON.stringify({ format: "trust-boundary-dashboard", version: 2 });
    const dir = folderWith({ "own/dataset.json": "mine", "later/dashboard.json": later });
    expect(() => new DataFolder(join(dir, "own")).claim()).toThrow("was not made by the dashboard");
    expect(() => new DataFolder(join(dir, "later")).claim()).toThrow("later release");
    expect(() => new DataFolder(join(dir, "own/dataset.json/x")).claim()).toThrow("cannot be made");
    expect(readdirSync(join(dir, "own"))).toEqual(["dataset.json"]);
  });
});

describe("Reset", () => {
  it("removes the dataset, the runs and the requirements that the dashboard added, and nothing else", async () => {
    const { call, edit, text, addRun, data } = await dashboard();
    for (const [tool, added] of [
      ["read", "a"],
      ["refund", "b"],
      ["refund", "c"],
    ])
      await edit({ type: "add-requirement", tool, text: added });
    await call("dataset/generate", {});
    const [kept] = [addRun("shard-a-1", 0), addRun("shard-b-1", 1)];
    mkdirSync(join(data.dir, "runs/mine"));
    const own = ["../dataset.json", "notes.txt", "runs/mine/run.json", `runs/${kept}/notes.txt`].map((file) =>
      join(data.dir, file),
    );
    for (const file of own) writeFileSync(file, "mine");

    expect(await call("reset", { isConfirmed: true })).toBe("Removed the dataset, 2 runs and 3 test requirements.");
    expect(text()).toBe(CONFIG);
    expect([await call("runs"), (await call("dataset")).rows]).toEqual([[], []]);
    expect(own.filter(existsSync)).toEqual(own);
    expect(readdirSync(join(data.dir, "runs"))).toEqual([kept, "mine"]);
  });

  it("removes nothing while the config is broken and holds a requirement of the dashboard's", async () => {
    const { call, edit, text, addRun, dir } = await dashboard();
    await edit({ type: "add-requirement", tool: "refund", text: "a" });
    addRun("shard-a-1", 0);
    writeFileSync(join(dir, "trust-boundary.yaml"), `${text()}tols: []\n`);
    await expect(call("reset", { isConfirmed: true })).rejects.toThrow("trust-boundary.yaml:9:");
    expect(await call("runs")).toHaveLength(1);
  });
});
