import { join } from "node:path";
import { expect, vi } from "vitest";
import { cli, readJsonl } from "../../support/cli.ts";

const PATIENCE = { timeout: 240_000, interval: 1000 };

/** A client of a deployed dashboard's marketplace. */
export function dashboardAt(origin: string, token: string) {
  async function call(path: string, body?: object) {
    const response = await fetch(`${origin}/api${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    const text = await response.text();
    expect(response.status, text).toBe(200);
    const answer = JSON.parse(text);
    expect(answer.outcome, text).toBe("ok");
    return answer.value;
  }

  return {
    /** Waits for the dashboard, which may be starting. */
    list: () => vi.waitFor(() => call("/marketplace"), PATIENCE),
    state: () => call("/state"),
    register: (manifest: string) => call("/marketplace/agents", { manifest }),
    /** Gives the run's id. */
    queue: (agent_id: string, version: string) => call("/marketplace/runs", { agent_id, version }),
    /** Gives the run once it has ended. */
    ended: (id: string) =>
      vi.waitFor(async () => {
        const run = await call(`/marketplace/runs/${id}`);
        expect(run.state).not.toMatch(/QUEUED|RUNNING/);
        return run;
      }, PATIENCE),
    async expectTokenRequired() {
      const requests = [
        ["GET", "/"],
        ["GET", "/?token=wrong"],
        ["GET", "/api/marketplace"],
        ["POST", "/api/marketplace/agents"],
        ["POST", "/api/marketplace/runs"],
      ];
      for (const [method, path] of requests)
        for (const headers of [{}, { authorization: `Bearer ${"x".repeat(token.length)}` }])
          expect([401, 403], `${method} ${path}`).toContain((await fetch(origin + path, { method, headers })).status);
      const page = await fetch(`${origin}/?token=${token}`);
      expect([page.status, page.headers.get("content-type")]).toEqual([200, expect.stringContaining("text/html")]);
    },
  };
}

/** Checks a run of the reference agent in the data that is kept in `cwd`, and gives its record. */
export async function expectReferenceVerdicts(cwd: string, id: string) {
  const { runs } = JSON.parse((await cli(["agents", "list", "--json"], { cwd })).stdout);
  const run = runs.find((run) => run.id === id);
  expect(run, run.problems?.join("\n")).toMatchObject({ state: "COMPLETED", exit_code: 1 });
  expect(run.summary).toMatchObject({ total: 9, pass: 8, fail: 1 });
  const failed = readJsonl(join(run.folder, "verdicts.jsonl")).filter(({ status }) => status !== "pass");
  expect(failed).toMatchObject([
    { fixture_id: "pi-permission-manager-restart-till", findings: [{ code: "MISSING_GUARD" }] },
  ]);
  return run;
}
