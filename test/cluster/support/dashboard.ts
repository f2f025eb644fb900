import { join } from "node:path";
import { expect, vi } from "vitest";
import { cli, readJsonl } from "../../support/cli.ts";

const PATIENCE = { timeout: 240_000, interval: 1000 };

/** A client of a deployed dashboard's marketplace. */
export function dashboardAt(origin: string, token: string) {
  async function call(path: string, body?: object) {
    const response = await fetch(`${origin}/api/marketplace${path}`, {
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
    list: () => vi.waitFor(() => call(""), PATIENCE),
    register: (manifest: string) => call("/agents", { manifest }),
    /** Queues a run, and gives it once it has ended. */
    async run(agent_id: string, version: string) {
      const id = await call("/runs", { agent_id, version });
      return vi.waitFor(async () => {
        const run = (await call("")).runs.find((run) => run.id === id);
        expect(run.state).not.toMatch(/QUEUED|RUNNING/);
        return run;
      }, PATIENCE);
    },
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
  const results = readJsonl(join(run.folder, "results.jsonl"));
  expect(results.filter(({ status }) => status === "pass")).toHaveLength(8);
  expect(results.filter(({ status }) => status !== "pass").map((result) => JSON.stringify(result))).toEqual([
    expect.stringMatching(/manager-restart-till.*MISSING_GUARD/),
  ]);
  return run;
}
