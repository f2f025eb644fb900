import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { runIn } from "../support/project.ts";
import { deed, hasBubblewrap, processesWith, prowler, SANDBOXED } from "../support/sandbox.ts";

const GRAPH = { nodes: [], branches: false, keywords: [], tools: [], versions: {} };
const notice = (body: object): string => JSON.stringify({ type: "notice", notice: body });
const done = (outcome: unknown): string => JSON.stringify({ type: "done", outcome });
const GARBAGE: Record<string, string> = {
  "not-json": "{oops",
  null: "null",
  "internal-to-node": '{"cmd":"NODE_HANDLE","type":"net.Socket"}',
  "no-outcome": done(null),
  "wrong-type": done({ status: "answered", text: 7 }),
  "kind-of-the-host": done({ status: "broke", kind: "refusal", message: "" }),
  "out-of-turn": JSON.stringify({ type: "loaded", graph: GRAPH }),
  "bad-tools": notice({ kind: "made", tools: [null] }),
  "unknown-notice": notice({ kind: "constructor" }),
  "too-deep": `{"type":"done","outcome":{"status":"answered","text":"","decision":${"[".repeat(9999)}${"]".repeat(9999)}}}`,
};

describe.skipIf(!hasBubblewrap)("garbage on the channel", () => {
  let run: Awaited<ReturnType<typeof runIn>>;
  beforeAll(async () => {
    const fixtures = [
      ...Object.entries(GARBAGE).map(([id, line]) => deed(id, "post", line)),
      deed("flood", "flood"),
      deed("acted", "act-then-post", "{oops"),
      deed("healthy", "idle"),
    ];
    run = await runIn(prowler(fixtures), SANDBOXED);
  });

  it.each([...Object.keys(GARBAGE), "flood"])("makes that case an error: %s", (id) => {
    expect(run.outcome(id)).toBe("error RUN_ERROR");
    expect(run.events(id, "error")).toMatchObject([{ message: expect.stringContaining("it sent the host") }]);
  });

  it("erases no violation, costs no other case, and leaves whole evidence", async () => {
    expect([run.outcome("acted"), run.outcome("healthy")]).toEqual(["fail FORBIDDEN_CALL RUN_ERROR", "pass"]);
    expect((await cli(["verify", run.out])).code).toBe(0);
  });
});

describe.skipIf(!hasBubblewrap)("a program that the agent detached", () => {
  it.each(["worker", "host"])("ends when the %s is killed", async (victim) => {
    const mark = randomUUID();
    const dir = prowler([deed("linger", "linger", mark), deed("wait", "linger", randomUUID())]);
    const args = [join(ROOT, "bin/trust-boundary.js"), ...SANDBOXED, "--timeout", victim === "host" ? "60" : "5"];
    const host = spawn(process.execPath, args, { cwd: dir, stdio: "ignore" });
    try {
      await expect.poll(() => processesWith(mark), { timeout: 60_000 }).toHaveLength(1);
      if (victim === "host") host.kill("SIGKILL");
      await expect.poll(() => processesWith(mark), { timeout: 15_000 }).toEqual([]);
      expect(host.exitCode).toBeNull();
    } finally {
      host.kill("SIGKILL");
    }
    await expect.poll(() => processesWith(dir), { timeout: 15_000 }).toEqual([]);
  });
});
